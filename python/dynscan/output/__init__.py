"""What an output holds, whether it lies in a file or in memory. Only `lazy` needs xarray."""
