"""`dynscan.run`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import xarray as xr

from dynscan import _native, dataset
from dynscan._native import release_caches as release_caches
from dynscan.commands import nvrtc_folders
from dynscan.config_text import ConfigWriter, checked_text
from dynscan.errors import ConfigError
from dynscan.observer import Observer, Progress

__version__ = _native.version()

MOST_THREADS = 4096
LAST_GPU = 1023


def run(
    config: Mapping[str, Any] | str | os.PathLike[str],
    set: Mapping[str, Any] | Sequence[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    backend: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int | None = None,
    *,
    system: str | os.PathLike[str] | None = None,
    gpus: Sequence[int] | None = None,
    overwrite: bool = False,
    reuse: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> xr.Dataset:
    """Computes a scan, and returns its results with labelled axes.

    Parameters
    ----------
    config
        A dict, the path of a config, or YAML text. In a dict, arrays serve as axes, tables and starts.
    set
        Changes to the config, as in ``{"orbit.steps": 1e5}``; None removes a key. Or the command's own form,
        ``["orbit.steps=1e5"]``.
    output
        A file for the results, which is resumed if it is unfinished, and returned as `dynscan.open` gives it.
        Without one the results stay in memory.
    backend
        "auto" takes the GPUs if there are any, or the back end that began a resumed output.
    threads
        How many threads compute on the CPU. Default: one for each core that the process may use.
    system
        The C++ file of an AnT config. It is code that will be run.
    gpus
        The numbers of the GPUs to use. Default: all.
    overwrite
        Whether to replace an existing output.
    reuse
        An earlier output. What it has of this scan is taken from it, and only the rest is computed.
    progress
        Whether a run of over a second shows a bar; by default it does in a terminal and a notebook. Or a
        function, which is called with the points that are done and their total, and may raise to stop the run.

    Raises
    ------
    ConfigError
        For bad input, with the command's message.
    """
    writer = ConfigWriter()
    path, text = path_or_text(config, writer)
    output_name = None if output is None else _file_name(output, "output", "a path")
    if not isinstance(backend, str) or backend not in ("auto", "cpu", "cuda"):
        raise ConfigError(f"backend cannot be {backend!r}; it must be 'auto', 'cpu' or 'cuda'")

    with Observer(progress) as observer, writer.naming_bad_values():
        changes = writer.overrides(_system_change(system, path)) + writer.overrides(set)
        scan = _native.Scan.plan(path=path, text=text, overrides=changes, files=writer.files)
        if reuse is not None:
            scan = scan.reusing(_file_name(reuse, "reuse", "the path of an output"))
        complete = scan.run(
            backend="" if backend == "auto" else backend,
            gpus=_gpu_numbers(gpus, backend),
            threads=0 if threads is None else checked_count(threads, "threads", 1, MOST_THREADS),
            output=output_name,
            overwrite=bool(overwrite),
            nvrtc_folders=nvrtc_folders(),
            observer=observer,
        )
    if not complete:
        raise SystemExit  # Only the interpreter's end cancels a run without an exception. This ends the thread.
    return observer.dataset if output_name is None else dataset.open(output_name)


def path_or_text(config: object, writer: ConfigWriter) -> tuple[str | None, str]:
    if isinstance(config, Mapping):
        return None, writer.document(config)
    if isinstance(config, str) and _is_yaml(config):
        return None, checked_text(config, "the config")
    return _file_name(config, "config", "a dict, a path or YAML text"), ""


def _system_change(system: object, config: str | None) -> dict[str, str]:
    """Names the file from the config's folder, as the command's --system does."""
    if system is None:
        return {}
    file = Path(_file_name(system, "system", "a path"))
    return {"system.source": os.path.relpath(file.parent.resolve() / file.name, Path(config or "").parent.resolve())}


def _is_yaml(config: str) -> bool:
    """A config has several keys, so its text has a line break or a brace. One key is taken as a config's start."""
    looks_like_yaml = "\n" in config or "{" in config or ": " in config or not config.strip()
    return looks_like_yaml and not os.path.isfile(config)  # noqa: PTH113  # Path fails on text too long for a name.


def _file_name(value: object, what: str, expected: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ConfigError(f"{what} must be {expected}, not {type(value).__name__}")
    name = os.path.expanduser(os.fsdecode(value))  # noqa: PTH111  # Path would turn an empty name into a dot.
    try:
        valid = b"\0" not in os.fsencode(name)
    except UnicodeError:
        valid = False
    if not name or not valid:
        raise ConfigError(f"{what} is {name!r}; name a file")
    return name


def checked_count(value: Any, what: str, least: int, most: int) -> int:
    is_number = isinstance(value, int | float | np.integer) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value == int(value)):
        raise ConfigError(f"{what} is {value!r}; it must be a whole number from {least} to {most:,}")
    return int(value)


def _gpu_numbers(gpus: object, backend: str) -> list[int]:
    if gpus is None:
        return []
    if backend == "cpu":
        raise ConfigError("gpus has no use with backend='cpu'; leave one out")
    if not isinstance(gpus, list | tuple | range) or not gpus:
        raise ConfigError(f"gpus is {gpus!r}; it must list the numbers of GPUs, as in [0, 1]")
    return [checked_count(number, "a number in gpus", 0, LAST_GPU) for number in gpus]
