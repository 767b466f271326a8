"""`dynscan.orbit`. The command reads its options and calls `find` too."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import xarray as xr

from .._native import Scan
from ..config_text import ConfigWriter
from ..dataset import from_memory
from ..errors import ConfigError, ScanWarning
from ..model import Machine, Model
from ..running import checked_count, path_or_text
from .files import check_name, write
from .following import Orbit, follow
from .point import point_of

Source = Mapping[str, Any] | str | os.PathLike[str]
MOST_STATES = 2**24


def orbit(
    source: Source,
    at: Mapping[str, float | str] | None = None,
    *,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    count: int | None = None,
    output: str | os.PathLike[str] | None = None,
    cobweb: bool = False,
    backend: Literal["auto", "cpu", "cuda"] = "auto",
    allow_source: bool = False,
) -> xr.Dataset:
    """Computes the orbit of one point. Bad input raises ConfigError.

    The Dataset has each variable and recorded term along `n` or `t`, and for a field along its sites. Its attributes
    are `status`, and where they apply `period` and `lyapunov`.

    Args:
        source: A config, as for `run`, or the path of an output.
        at: Values of parameters and starts, or a row of a table. The others keep their values under `system`.
        set: Changes to the config, as for `run`.
        count: How many of the last measured states to keep; 20,000 by default. For a field, the frames; 100.
        output: Also write a .csv file, or a picture.
        cobweb: Draws the picture's return map as a cobweb.
        backend: As for `run`.
        allow_source: Lets an output's system in C run, which is code.
    """
    found, _ = find(source, at, set, count, None if output is None else Path(output), cobweb, backend, allow_source)
    raw = from_memory(found.contents)[found.result]
    sites = raw.dims[1:-1]
    clock = found.clock + "_" * found.names.count(found.clock)
    places = {name: each for name, each in raw.coords.items() if each.dims[0] in sites}
    facts = {"status": found.status, "period": found.period, "lyapunov": found.exponents or None}
    return xr.Dataset(
        {name: ((clock, *sites), found.states[..., index]) for index, name in enumerate(found.names)},
        {clock: found.times, **places},
        {name: value for name, value in facts.items() if value is not None},
    )


def find(
    source: Source,
    at: Mapping[str, object] | None,
    changes: Mapping[str, Any] | Sequence[str] | None,
    count: int | None,
    output: Path | None,
    cobweb: bool,
    backend: str,
    allow_source: bool,
) -> tuple[Orbit, str]:
    """Also returns a line that says which point it is, and what its orbit does."""
    if not isinstance(at, Mapping | None):
        raise ConfigError(f"at takes a dict such as {{'a': 1.4}}, not {at!r}")
    writer = ConfigWriter()
    path, text = path_or_text(source, writer)
    if output:
        check_name(output, Path(path) if path else None)
    if cobweb and (output is None or output.suffix.lower() == ".csv"):
        raise ConfigError("--cobweb is for a picture; name one, as in -o orbit.png")
    with writer.naming_bad_values():
        overrides = writer.overrides(changes)
        if path is None or writer.files:
            model = Model(Scan.plan(path=path, text=text, overrides=overrides, files=writer.files))
        else:
            model = Model.load(Path(path), overrides, allow_source)
    values = point_of(model, at or {})
    states = None if count is None else checked_count(count, "count", 1, MOST_STATES)
    found = follow(model, values, Machine(backend), states)
    for name, warning in found.warnings:
        warnings.warn(ScanWarning(warning, name), stacklevel=3)
    own = {name: value for name, value in (model.parameters | model.variables).items() if name in model.axes}
    place = ", ".join(
        f"{name} = {value}" for name, value in (own | {k: f"{v:.12g}" for k, v in values.items()}).items()
    )
    line = ": ".join(filter(None, [place, found.summary()]))
    if output:
        write(found, line, cobweb, output)
    return found, line
