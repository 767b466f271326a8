"""The compiled module, python/native/module.cpp."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dynscan.observer import Observer

def run(
    *,
    path: str | None,
    text: str,
    overrides: Sequence[str],
    files: Mapping[str, tuple[bytes, NDArray[np.uint8]]],
    backend: str,
    gpus: Sequence[int],
    threads: int,
    output: str | None,
    overwrite: bool,
    reuse: str | None,
    nvrtc_folders: Sequence[str],
    observer: Observer,
) -> bool:
    """Runs the config at `path`, or else `text`. False if the observer cancelled the run."""

def release_caches() -> None: ...
def version() -> str: ...
