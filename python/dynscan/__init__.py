"""Scans of dynamical systems over parameters and initial states, on GPUs and CPUs.

`run` computes a scan, `open` reads an output file, and `plot` draws either. `orbit` follows one point.
"""

import importlib
from typing import TYPE_CHECKING

from dynscan.errors import ConfigError, ScanWarning

__all__ = ["ConfigError", "ScanWarning", "open", "orbit", "plot", "release_caches", "run"]

# Each name is imported when it is first used. The commands start through this package too, and must neither
# wait for xarray nor need the compiled module.
_HOMES = {
    "run": "dynscan.running",
    "release_caches": "dynscan.running",
    "__version__": "dynscan.running",
    "open": "dynscan.dataset",
    "orbit": "dynscan.orbits.function",
    "plot": "dynscan.plotting.function",
}

if TYPE_CHECKING:
    from dynscan.dataset import open
    from dynscan.orbits.function import orbit
    from dynscan.plotting.function import plot
    from dynscan.running import __version__ as __version__
    from dynscan.running import release_caches, run
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dynscan' has no attribute '{name}'")
        globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
