"""Panels that give each point a colour."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.ticker import MaxNLocator

from . import colours
from .colours import Paint
from .dimensions import Array, Dimension, Role, evenly_spaced, indices
from .marks import NOT_COMPUTED, Data, load
from .output import MARKERS
from .panel import INK, STATES, Options, add_legend, label, quantity, scale_axis, shortened, swatches
from .reading import pieces, word_reader
from .times import times
from .view import View

MOST_CELLS = 2048
MOST_DOTS = 50_000
MOST_WORDS = 16
# More pieces of border than this are finer than a drawn line, and too heavy for a vector file.
MOST_SEGMENTS = 200_000
REGIONS = {"period": 1, "bandcount": 1, "attractor": 0, "attractor_count": 1}  # With their first ordinary value.
SIGNED = ("lyapunov", "ftle", "multiplier")
LOGARITHMIC = ("density", "spectrum")


def has_regions(view: View) -> bool:
    return view.result.name in REGIONS or view.result.dataset.dtype.kind == "S"


def paint(view: View, order: Sequence[Dimension], data: Data, options: Options) -> Paint:
    name, kind = view.result.name, view.result.dataset.dtype.kind
    if kind == "S":
        word = word_reader(view, order, data.values)
        return colours.paint_categories(data, lambda digest: shortened(word(digest)), None, MOST_WORDS)
    if name in REGIONS:
        return colours.paint_categories(data, str, REGIONS[name])
    if name in MARKERS:
        return colours.paint_categories(data, lambda code: "ok" if code == 1 else str(code), 1)
    if name in LOGARITHMIC:
        return colours.paint_log(data, options.limits)
    if name in SIGNED:
        return colours.paint_split(data, options.limits)
    if kind in "biu" and options.limits == (None, None):
        present = np.unique(data.values[data.good])
        if name in STATES and view.result.dataset.dtype.itemsize == 1 and np.isin(present, (0, 1)).all():
            return colours.paint_bits(data)
        if len(present) <= colours.MOST_LISTED:
            return colours.paint_categories(data, str, 0)
    # In a field, a lone pulse is what one wants to see.
    return colours.paint_linear(data, options.limits, outliers=view.having(Role.SITE) is not None)


def draw_map(axes: Axes, view: View, order: Sequence[Dimension], options: Options) -> None:
    """Draws a result over two dimensions, the first across; or as a band over one."""
    order = order[::-1] if options.transpose else order
    binned = view.having(Role.BIN) is not None
    for dimension in order:
        if dimension.role is Role.BIN and len(view.picks[dimension]) > MOST_CELLS:
            view = view.noting(f"mean of {len(view.picks[dimension]) / MOST_CELLS:.3g} bins along {dimension.title}")
        else:
            view = view.thinned(dimension, MOST_CELLS)
    data = load(view, order, {each: min(len(view.picks[each]), MOST_CELLS) for each in order} if binned else None)
    painted = paint(view, order, data, options)

    spans = [lay_out(axes, side, view, dimension) for side, dimension in zip("xy", order, strict=False)]
    flips = tuple(axis for axis, (_, descending) in enumerate(spans) if descending)
    rgb = np.flip(painted.rgb, flips).reshape(len(painted.rgb), -1, 3)
    if len(order) == 1:
        axes.set_yticks([])
    elif options.borders and has_regions(view):
        draw_borders(axes, np.flip(region_numbers(data), flips), rgb)
    # Cells are equally wide on the paper, on a log axis too, so the image is placed in the frame's coordinates.
    # Without interpolation, no colour appears that the legend does not have.
    limits = axes.get_xlim(), axes.get_ylim()
    axes.imshow(
        rgb.swapaxes(0, 1),
        origin="lower",
        extent=(0, 1, 0, 1),
        transform=axes.transAxes,
        aspect="auto",
        interpolation="none",
    )
    axes.set(xlim=limits[0], ylim=limits[1])
    for spine in axes.spines.values():  # The frame must not cover the outermost cells.
        spine.set_position(("outward", spine.get_linewidth() / 2))
    if all(each.role is Role.SITE for each in order):
        shape = np.ptp(limits[1]) / np.ptp(limits[0])
        axes.set_box_aspect(float(np.clip(shape, 0.25, 4)))
    label(axes, view, spans[0][0], spans[1][0] if len(spans) > 1 else "")
    explain(axes, view, painted)


def draw_table(axes: Axes, view: View, table: Dimension, options: Options) -> None:
    """Draws the rows of a table with two columns as dots in their plane."""
    view = view.thinned(table, MOST_DOTS)
    painted = paint(view, [table], load(view, [table]), options)
    columns = table.columns[::-1] if options.transpose else table.columns
    x, y = (np.concatenate([block for _, block in pieces(column, [view.picks[table]])]) for column in columns)
    size = float(np.clip(30_000 / len(x), 2, 40))
    outline = 0.3 if size > 10 else 0
    axes.scatter(x, y, size, painted.rgb / 255, edgecolors=INK, linewidths=outline, rasterized=len(x) > 2000)
    label(axes, view, columns[0].name[1:], columns[1].name[1:])
    explain(axes, view, painted)


def explain(axes: Axes, view: View, painted: Paint) -> None:
    last = view.result.name == "last_states" and view.having(Role.SITE) is None
    title = ("last " if last else "") + quantity(view)
    if painted.scale is None:
        add_legend(axes, swatches(painted.legend), title)
        return
    assert axes.figure is not None
    bar = axes.figure.colorbar(painted.scale, cax=axes.inset_axes((1.025, 0, 0.035, 1)), extend=painted.extend)
    bar.set_label(title, parse_math=False)
    if isinstance(painted.scale.norm, TwoSlopeNorm):
        # The halves have scales of their own, so each needs its own ticks.
        low, high = painted.scale.get_clim()
        ticks = [*MaxNLocator(3).tick_values(low, 0), *MaxNLocator(3).tick_values(0, high)]
        bar.set_ticks(sorted({tick for tick in ticks if low <= tick <= high}))
    add_legend(axes, swatches(painted.legend), above=True)


def lay_out(axes: Axes, side: str, view: View, dimension: Dimension) -> tuple[str, bool]:
    """Sets one axis to the cells' outer edges, ascending. Returns its title, and whether the file descends."""
    pick, title = view.picks[dimension], dimension.title
    values = times(view, dimension) if dimension.role is Role.TIME else None
    if values is not None and np.isfinite(values).all():
        title = "time"
    elif dimension.listed is None and isinstance(pick, range):
        first, last = dimension.at([pick[0] - pick.step / 2, pick[-1] + pick.step / 2]).tolist()
        scale_axis(axes, side, dimension, min(first, last), max(first, last))
        return title, first > last
    else:
        values = dimension.at(indices(pick))
    if evenly_spaced(values):
        half = (values[1] - values[0]) / 2
        axes.set(**{f"{side}lim": sorted((values[0] - half, values[-1] + half))})
        return title, bool(half < 0)
    # Uneven values get a cell each, since at their true distances some would be too thin to see.
    ticks = np.arange(0, len(values), -(-len(values) // 8))
    axes.set(**{f"{side}lim": (-0.5, len(values) - 0.5)})
    (axes.xaxis if side == "x" else axes.yaxis).set_ticks(ticks, [f"{value:.6g}" for value in values[ticks]])
    return title, False


def region_numbers(data: Data) -> Array:
    """Equal within a region, and -1 where nothing is known."""
    numbers = np.unique(data.values, return_inverse=True)[1].reshape(data.values.shape)
    for count, (mark, mask) in enumerate(data.marks.items()):
        numbers[mask] = -1 if mark is NOT_COMPUTED else -2 - count
    return numbers


def draw_borders(axes: Axes, numbers: Array, rgb: Array) -> None:
    walls = [(each[1:] != each[:-1]) & (each[1:] != -1) & (each[:-1] != -1) for each in (numbers, numbers.T)]
    if sum(wall.sum() for wall in walls) > MOST_SEGMENTS:
        rgb[1:][walls[0]] = rgb[:, 1:][walls[1].T] = 0
        return
    lines = []
    for axis, wall in enumerate(walls):
        change = np.diff(wall.astype(np.int8), axis=1, prepend=0, append=0)
        (level, start), (_, stop) = np.nonzero(change > 0), np.nonzero(change < 0)
        gap = np.full(len(level), np.nan)
        along = [np.column_stack([level + 1, level + 1, gap]).ravel(), np.column_stack([start, stop, gap]).ravel()]
        lines.append(np.column_stack(along[::-1] if axis else along) / numbers.shape)
    x, y = np.concatenate(lines).T
    axes.plot(x, y, color="black", linewidth=0.4, transform=axes.transAxes, scalex=False, scaley=False, gid="borders")
