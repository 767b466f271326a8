"""The orbit of one point: `dynscan orbit`, `dynscan.orbit`, and what a click in the explorer shows."""
