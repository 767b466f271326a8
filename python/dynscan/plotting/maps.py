"""Panels that give each point a colour."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox, BboxTransformTo

from . import colours, scales
from .borders import draw_borders, region_numbers
from .colours import Paint
from .dimensions import Dimension, Role, evenly_spaced, indices
from .families import as_families
from .labels import quantity, shortened
from .legends import add_colour_bars, add_legend, swatches
from .marks import Data, load
from .options import Options
from .panel import INK, label, most_ticks, scale_axis
from .reading import pieces, read, word_reader
from .results import Kind
from .times import times
from .tongues import paint_tongues
from .view import View

MOST_CELLS = 2048
MOST_DOTS = 50_000
MOST_WORDS = 16
# The kinds whose equal values form regions, with their first ordinary value.
REGIONS = {Kind.COUNTS: 1, Kind.LABELS: 0, Kind.FAMILIES: 0, Kind.FLAGS: 1}


def has_regions(view: View) -> bool:
    return view.result.kind in REGIONS or view.result.words


def is_field(view: View) -> bool:
    return any(each.role is Role.SITE or each.is_mesh for each in view.picks)


def paint(view: View, order: Sequence[Dimension], data: Data, options: Options) -> Paint:
    result, whole = view.result, data.values.dtype.kind != "f"
    if result.words:
        word = word_reader(view, order, data.values)
        return colours.paint_categories(data, lambda digest: shortened(word(digest)), None, options.colours, MOST_WORDS)
    if tongues := paint_tongues(view, order, data, options):
        return tongues
    if result.kind in REGIONS and whole:
        return colours.paint_categories(
            data, lambda value: result.flags.get(value, str(value)), REGIONS[result.kind], options.colours
        )
    if result.kind in (Kind.HISTOGRAM, Kind.LOGARITHMIC):
        return scales.paint_log(data, options, counts=result.kind is Kind.HISTOGRAM)
    if result.kind is Kind.SIGNED:
        return scales.paint_split(data, options)
    if result.kind is Kind.EXPONENTS:
        return paint_exponents(view, order, data, options)
    if whole and options.limits == (None, None):
        present = np.unique(data.values[data.good])
        cells = result.kind is Kind.STATES and result.stored_type.itemsize == 1
        if cells and np.isin(present, (0, 1)).all() and not options.colours:
            return colours.paint_bits(data)
        if len(present) <= colours.MOST_LISTED:
            return colours.paint_categories(data, str, 0, options.colours)
    # In a field, a lone pulse is what one wants to see.
    return scales.paint_linear(data, options, outliers=is_field(view))


def paint_exponents(view: View, order: Sequence[Dimension], data: Data, options: Options) -> Paint:
    second = None
    if shows_second_exponent(view) and (exponents := view.having(Role.COMPONENT)):
        second = read(view.narrowed(exponents, range(1, 2)), order)
    zero = options.zero
    if zero is None:
        zero = scales.neutral_width(data, second, view.result.variable.attributes.get("resolution"))
    if second is None:
        return scales.paint_split(data, options, zero)
    return scales.paint_two_exponents(data, second, options, zero)


def shows_second_exponent(view: View) -> bool:
    """Whether these are a flow's exponents, of which the user has not chosen one."""
    exponents = view.having(Role.COMPONENT)
    if not (view.result.kind is Kind.EXPONENTS and view.result.has("flow") and exponents):
        return False
    return exponents not in view.asked and exponents.size > 1 and exponents.at([0, 1]).tolist() == [0, 1]


def draw_map(axes: Axes, view: View, order: Sequence[Dimension], options: Options) -> None:
    """Draws a result over two dimensions, the first across; or as a band over one."""
    order = order[::-1] if options.transpose else order
    binned = view.result.kind is Kind.HISTOGRAM
    for dimension in order:
        if binned and dimension.role is Role.BIN and len(view.picks[dimension]) > MOST_CELLS:
            view = view.noting(f"mean of {len(view.picks[dimension]) / MOST_CELLS:.3g} bins along {dimension.title}")
        else:
            view = view.thinned(dimension, MOST_CELLS)
    data = load(view, order, {each: min(len(view.picks[each]), MOST_CELLS) for each in order} if binned else None)
    if view.result.kind is Kind.LABELS and (families := as_families(view, order, data)):
        data, view = families, view.noting("numbered by family")
    painted = paint(view, order, data, options)

    spans = [lay_out(axes, side, view, dimension) for side, dimension in zip("xy", order, strict=False)]
    flips = tuple(axis for axis, (_, descending) in enumerate(spans) if descending)
    rgb = np.flip(painted.rgb, flips).reshape(len(painted.rgb), -1, 3)
    if len(order) == 1:
        axes.set(yticks=[], ylim=(0, 1))
    limits = axes.get_xlim(), axes.get_ylim()
    # Cells are equally wide on the paper, on a log axis too, so there the image is placed by the logarithms of its
    # edges. Either way it follows the axes if the user changes their limits.
    linear = axes.get_xscale() == axes.get_yscale() == "linear"
    transform = axes.transData if linear else axes.transLimits + axes.transAxes
    edges = Bbox(axes.transScale.transform(np.transpose(limits)))
    if len(order) == 2 and options.borders and has_regions(view):
        draw_borders(axes, np.flip(region_numbers(data), flips), rgb, BboxTransformTo(edges) + transform)
    # Without interpolation, no colour appears that the legend does not have.
    image = AxesImage(axes, origin="lower", extent=(edges.x0, edges.x1, edges.y0, edges.y1), interpolation="none")
    image.set(data=rgb.swapaxes(0, 1), transform=transform, clip_path=axes.patch)
    axes.add_image(image)
    axes.grid(False)
    for spine in axes.spines.values():  # The frame must not cover the outermost cells.
        spine.set_position(("outward", spine.get_linewidth() / 2))
    if all(each.role is Role.SITE for each in order):
        shape = np.ptp(limits[1]) / np.ptp(limits[0])
        axes.set_box_aspect(float(np.clip(shape, 0.25, 4)))
    label(axes, sliced(view, painted), spans[0][0], spans[1][0] if len(spans) > 1 else "", options)
    explain(axes, view, painted, options)


def draw_table(axes: Axes, view: View, table: Dimension, options: Options) -> None:
    """Draws the rows of a table or a sample as dots in the plane of two columns."""
    view = view.thinned(table, MOST_DOTS)
    painted = paint(view, [table], load(view, [table]), options)
    names = table.shown[:2][:: -1 if options.transpose else 1]
    x, y = (np.concatenate([block for _, block in pieces(table.columns[name], [view.picks[table]])]) for name in names)
    size = float(np.clip(30_000 / len(x), 2, 40))
    outline = 0.3 if size > 10 else 0
    axes.scatter(x, y, size, painted.rgb / 255, edgecolors=INK, linewidths=outline, rasterized=len(x) > 2000)
    for side, name, values in zip("xy", names, (x, y), strict=True):
        if table.columns[name].text("spacing") == "log" and values.min() > 0:
            axes.set(**{f"{side}scale": "log"})
    label(axes, sliced(view, painted), names[0], names[1], options)
    explain(axes, view, painted, options)


def sliced(view: View, painted: Paint) -> View:
    """The view as the caption is to tell it: a diagram of two exponents is no slice at the first."""
    exponents = view.having(Role.COMPONENT)
    return view.narrowed(exponents, range(2)) if exponents and any(bar.label for bar in painted.bars) else view


def explain(axes: Axes, view: View, painted: Paint, options: Options) -> None:
    title, moments = quantity(view), view.having(Role.TIME)
    if view.result.kind is Kind.STATES and view.component() and moments and not is_field(view):
        title = f"last {title}" if view.picks[moments][0] == moments.size - 1 and not moments.selected else title
    legends = [swatches(marks) for marks in painted.legends]
    if painted.bars:
        add_colour_bars(axes, painted.bars, title, options.clabel)
        add_legend(axes, legends, beside=False)
    else:
        add_legend(axes, legends, title, options.clabel)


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
    names = [f"{value:.6g}" for value in values]
    most = min(8, most_ticks(axes, max(map(len, names)))) if side == "x" else 8
    ticks = range(0, len(values), -(-len(values) // most))
    axes.set(**{f"{side}lim": (-0.5, len(values) - 0.5)})
    (axes.xaxis if side == "x" else axes.yaxis).set_ticks(ticks, [names[tick] for tick in ticks])
    return title, False
