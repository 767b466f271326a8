"""`dynscan.plot`. The command reads its options and calls it too."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..errors import ConfigError
from ..output.contents import Contents
from ..output.file import open_file, read_contents
from .bifurcations import read_curves, with_curves
from .choice import plan
from .figure import compose, draw_into
from .from_xarray import contents_of_dataset
from .options import Options, colour_map
from .results import Kind, Output
from .view import make_views, parse_interval, parse_number

if TYPE_CHECKING:
    import xarray as xr

Interval = tuple[float | None, float | None] | slice | str
Slice = float | str | Interval | Sequence[str]


def plot(
    source: "xr.Dataset | xr.DataArray | str | os.PathLike[str]",
    results: str | Sequence[str] | None = None,
    *,
    at: Mapping[str, Slice] | None = None,
    ax: Axes | Sequence[Axes] | NDArray[Any] | None = None,
    columns: str | Sequence[str] | None = None,
    borders: bool = False,
    curves: str | os.PathLike[str] | None = None,
    range: Interval = (None, None),
    transpose: bool = False,
    portrait: bool = False,
    zero: float | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    clabel: str | None = None,
    title: str | None = None,
    cmap: str | Colormap | None = None,
    size: tuple[float, float] | None = None,
    dpi: float = 200,
) -> Figure:
    """Draws results of a scan, a panel each, and returns the figure. Bad input raises ConfigError.

    Args:
        source: A Dataset from `run` or `open`, or any selection from it, or the path of an output.
        results: Their names. By default, all but statuses, times, errors and tables.
        at: For a dimension, the value nearest to which it is sliced, a range `(low, high)`, or names of variables.
        ax: Axes to draw into, one for each panel. By default there is a new figure, which pyplot does not know of.
        columns: One or two columns of a table or a sample, against which its rows are drawn.
        borders: Outlines the regions of equal period, label, count or word.
        curves: A file from `dynscan curves`, whose bifurcation curves are drawn over the maps of their plane.
        range: The ends of the colour scale, or of a curve's vertical axis. Either may be None.
        transpose: Swaps the axes of a map or a phase portrait.
        portrait: Draws the orbits of all points in one phase portrait.
        zero: Exponents within this distance of 0 get the neutral colour. By default it follows the orbits' length.
        xlabel, ylabel, clabel: Label the axes, and the colour bar or legend. `$...$` is a formula.
        title: Replaces the line above a single panel, or heads several.
        cmap: A colour map of matplotlib, or its name.
        size, dpi: The width and height of a new figure in inches, and its resolution.
    """
    options = Options(
        limits=parse_interval(as_typed(range, "--range"), "--range"),
        borders=borders,
        transpose=transpose,
        portrait=portrait,
        zero=None if zero is None else parse_number(str(zero), "--zero"),
        colours=colour_map(cmap),
        xlabel=xlabel,
        ylabel=ylabel,
        clabel=clabel,
        title=title,
    )
    if not isinstance(at, Mapping | None):
        raise ConfigError(f"at takes a dict such as {{'b': 0.3}}, not {at!r}")
    requests = [(str(name), as_typed(value, f"--at {name}")) for name, value in (at or {}).items()]
    names = [] if results is None else [str(name) for name in np.ravel(np.array(results, object))]
    frames = [] if ax is None else np.ravel(np.array(ax, object)).tolist()
    if ax is not None and not (frames and all(isinstance(each, Axes) for each in frames)):
        raise ConfigError(f"ax takes matplotlib Axes, not {ax!r}")
    if frames and size is not None:
        raise ConfigError("size is for a new figure, and ax belongs to one already")
    inches, dots = None if size is None else checked_size(size), parse_number(str(dpi), "--dpi")
    if not 30 <= dots <= 2400:
        raise ConfigError(f"--dpi {dpi}: expected 30 to 2400")

    against = [] if columns is None else ",".join(map(str, np.ravel(np.array(columns, object)))).split(",")

    with opened(source) as (contents, own_names):
        output = Output(contents, [name.strip() for name in against])
        chosen = output.choose(names or own_names)
        if portrait and not names:
            chosen = [each for each in chosen if each.kind is Kind.STATES][:1]
        panels = plan(make_views(output, chosen, requests), options)
        if curves is not None:
            panels = with_curves(panels, read_curves(curves))
        return draw_into(frames, panels, options) if frames else compose(panels, options, inches, dots)


@contextmanager
def opened(source: Any) -> Iterator[tuple[Contents, list[str]]]:
    """The output, and the name of its one result if it is a DataArray."""
    # Whoever has a Dataset has imported xarray, and the command must do without it.
    xarray = sys.modules.get("xarray")
    if isinstance(source, str | os.PathLike):
        with open_file(Path(source).expanduser()) as file:
            yield read_contents(file), []
    elif xarray and isinstance(source, xarray.Dataset):
        yield contents_of_dataset(source), []
    elif xarray and isinstance(source, xarray.DataArray):
        name = "values" if source.name is None or source.name in source.coords else str(source.name)
        yield contents_of_dataset(source.to_dataset(name=name)), [name]
    else:
        raise ConfigError(f"plot takes a Dataset or the path of an output, not a {type(source).__name__}")


def as_typed(value: Any, option: str) -> str:
    """A value as it would be on the command line, so that both are read and refused alike."""
    if isinstance(value, slice) and value.step is None:
        value = (value.start, value.stop)
    parts = np.asarray(value, object).tolist()
    if not isinstance(parts, list):
        return str(parts)
    if parts and all(isinstance(part, str) for part in parts):
        return ",".join(parts)
    if len(parts) != 2:
        raise ConfigError(f"{option}: expected a number, a range (low, high) or names, not {value!r}")
    return ":".join("" if part is None else str(part) for part in parts)


def checked_size(size: Any) -> tuple[float, float]:
    typed = "x".join(map(str, np.ravel(np.array(size, object))))
    sides = [parse_number(side, f"--size {typed}") for side in typed.split("x")]
    if len(sides) != 2 or not all(1 <= side <= 100 for side in sides):
        raise ConfigError(f"--size {typed}: expected WxH in inches, each from 1 to 100, such as 6x4")
    return sides[0], sides[1]
