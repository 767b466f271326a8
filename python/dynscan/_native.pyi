"""The compiled module, python/native/module.cpp."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dynscan.output.memory import NativeVariable

class Watcher(Protocol):
    def begun(self, variables: list[NativeVariable], attributes: dict[str, Any]) -> None: ...
    def progress(self, done: int, total: int) -> None: ...
    def note(self, text: str) -> None: ...
    def warning(self, name: str, text: str) -> None: ...
    def cancelled(self) -> bool: ...

class Scan:
    """The library's PlannedScan."""

    @staticmethod
    def plan(
        *,
        path: str | None,
        text: str,
        overrides: Sequence[str],
        files: Mapping[str, tuple[bytes, NDArray[np.uint8]]],
    ) -> Scan:
        """Plans the config at `path`, or else `text`."""

    @staticmethod
    def from_output(path: str, /) -> Scan: ...
    def changed(self, overrides: Sequence[str], /) -> Scan: ...
    def reusing(self, path: str, /) -> Scan: ...
    def config(self) -> str: ...
    def file_names(self) -> list[str]: ...
    def describe(self) -> tuple[list[NativeVariable], dict[str, Any]]: ...
    def run(
        self,
        *,
        backend: str,
        gpus: Sequence[int],
        threads: int,
        output: str | None,
        overwrite: bool,
        nvrtc_folders: Sequence[str],
        observer: Watcher,
    ) -> bool:
        """False if the observer cancelled the run."""

def release_caches() -> None: ...
def version() -> str: ...
