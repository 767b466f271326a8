"""Pictures of dynscan's outputs: `dynscan.plot`, and the program behind `dynscan plot`."""

from .function import plot

__all__ = ["plot"]
