"""What a running scan tells Python and asks of it: its Dataset, progress, notes, warnings, and whether to stop."""

import atexit
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from dynscan.dataset import from_memory
from dynscan.errors import ScanWarning
from dynscan.output.memory import NativeVariable, contents_of_native

if TYPE_CHECKING:
    from tqdm import tqdm

Progress = bool | Callable[[int, int], object] | None

# A run that ends sooner shows no bar, and does not pay for importing tqdm.
QUIET_SECONDS = 1.0

_log = logging.getLogger("dynscan")
_running: set["Observer"] = set()
_interpreter_ends = threading.Event()


class Observer:
    """Follows one run, as a context manager around it. The compiled module calls its other methods."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started: float | None = None  # When computing began, after any compiling.
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> "Observer":
        _running.add(self)
        if self.cancelled():
            _running.discard(self)
            raise SystemExit
        return self

    def __exit__(self, *_: object) -> None:
        _running.discard(self)
        if self._bar is not None:
            self._bar.close()

    def begun(self, variables: list[NativeVariable], attributes: dict[str, Any]) -> None:
        """Wraps the memory that the scan is filling, which for a small scan takes about as long as computing it."""
        self.dataset = from_memory(contents_of_native(variables, attributes))

    def progress(self, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(done, total)
        elif self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._started is None:
            self._started = time.monotonic()
        elif done < total and time.monotonic() - self._started > QUIET_SECONDS and self._wants_bar():
            self._bar = _open_bar(done, total)

    def note(self, text: str) -> None:
        _log.info("%s", text)

    def warning(self, name: str, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        # Above this method are `run` and then its caller, whose line the warning names.
        warnings.warn(ScanWarning(text, name), stacklevel=3)

    def cancelled(self) -> bool:
        return _interpreter_ends.is_set()

    def _wants_bar(self) -> bool:
        if self._progress is not None or sys.stderr is None:
            return bool(self._progress and sys.stderr)
        return sys.stderr.isatty() or _in_a_notebook()


def _in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _open_bar(done: int, total: int) -> "tqdm[Any]":
    # Without ipywidgets, tqdm.auto warns in a notebook before it falls back on text.
    if find_spec("ipywidgets"):
        from tqdm.auto import tqdm
    else:
        from tqdm import tqdm  # type: ignore[assignment]

    # The library reports ten times a second, so tqdm needs no thread to wake the bar. One would outlive the run.
    bar = type("Bar", (tqdm,), {"monitor_interval": 0})
    made: tqdm[Any] = bar(total=total, initial=done, desc="dynscan", unit=" points", unit_scale=True, miniters=0)
    return made


@atexit.register
def _stop_daemon_threads() -> None:
    """Python does not wait for daemon threads, and would unload the library from under their scans."""
    _interpreter_ends.set()
    while _running:
        time.sleep(0.01)


# The threads of those scans do not exist in a child.
os.register_at_fork(after_in_child=_running.clear)
