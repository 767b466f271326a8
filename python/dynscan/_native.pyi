"""The compiled module, python/native/module.cpp."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dynscan.observer import Observer

_Attributes: TypeAlias = dict[str, Any]
# Labels, the bytes of the values, or None for a range that is too long to write out.
_Content: TypeAlias = list[str] | NDArray[np.uint8] | None
# The name, the dimensions, the shape, NumPy's name of the type, the content and the attributes.
_Variable: TypeAlias = tuple[str, list[str], list[int], str, _Content, _Attributes]

def run(
    *,
    path: str | None,
    text: str,
    overrides: Sequence[str],
    files: Mapping[str, bytes],
    backend: str,
    gpus: Sequence[int],
    threads: int,
    output: str | None,
    overwrite: bool,
    nvrtc_folders: Sequence[str],
    observer: Observer,
) -> tuple[list[_Variable], _Attributes] | None:
    """Runs the config at `path`, or else `text`. None if the observer cancelled the run."""

def release_caches() -> None: ...
def version() -> str: ...
