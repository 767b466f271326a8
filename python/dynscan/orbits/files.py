"""Writes an orbit as a table or a picture."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import ConfigError
from ..plotting.choice import plan
from ..plotting.figure import compose
from ..plotting.files import FORMATS, check_replaceable, render, replace
from ..plotting.options import Options
from ..plotting.results import Output
from ..plotting.view import make_views
from .following import Orbit
from .picture import draw


def check_name(path: Path, source: Path | None) -> None:
    if path.suffix.lower() not in (".csv", *FORMATS):
        raise ConfigError(f"cannot tell the format of {path}; its name must end in .csv, {', '.join(FORMATS)}")
    check_replaceable(path, source, "orbit")


def csv_lines(orbit: Orbit) -> Iterator[str]:
    """A row for each state, or for each site of each frame. Numbers have the fewest digits that keep their bits."""
    scales, sites = orbit.contents.scales, orbit.contents.results[orbit.result].dimensions[1:-1]
    grid = np.meshgrid(*(scales[name].read() for name in sites), indexing="ij")
    places = {name: each.ravel() for name, each in zip(sites, grid, strict=True)}
    places |= {name: each.read() for name, each in orbit.contents.columns.items() if each.dimensions == sites}
    heads = [orbit.clock, *places]
    for name in orbit.names:
        heads.append(name + "_" * heads.count(name))
    yield ",".join(heads) + "\n"
    before = ["".join(f"{each}," for each in place) for place in zip(*places.values(), strict=True)] or [""]
    for time, frame in zip(orbit.times, orbit.states, strict=True):
        for place, state in zip(before, frame.reshape(len(before), -1), strict=True):
            yield f"{time},{place}{','.join(map(str, state))}\n"


def picture_of(orbit: Orbit, title: str, cobweb: bool, path: Path, upright: bool = False) -> bytes:
    if not orbit.is_field:
        return render(draw(orbit, title, cobweb, upright), path)
    if cobweb:
        raise ConfigError("a field has no cobweb")
    output, options = Output(orbit.contents), Options(title=title or None)
    return render(
        compose(plan(make_views(output, output.choose([orbit.result]), []), options), options, None, 200), path
    )


def write(orbit: Orbit, title: str, cobweb: bool, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        replace(path, picture_of(orbit, title, cobweb, path))
        return
    table = io.BytesIO()
    table.writelines(line.encode() for line in csv_lines(orbit))
    replace(path, table.getvalue())
