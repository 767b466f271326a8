"""Pictures of dynscan's outputs: the program behind `dynscan plot`."""
