"""How much room a panel has, and how it keeps to that in a figure that the user lays out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.transforms import Bbox

# The box that axes had before `kept_in_place` shrank them, and the one that it left. Drawing into the same axes
# again, as an animation does, then starts from the first.
SHRUNK: WeakKeyDictionary[Axes, tuple[Bbox, Bbox]] = WeakKeyDictionary()
# In points, between a panel's labels and its neighbour's.
PADDING = 8


def figure_of(axes: Axes) -> Figure:
    figure: Any = axes.figure
    while not isinstance(figure, Figure):  # A subfigure.
        figure = figure.figure
    return figure


def laid_out(axes: Axes) -> bool:
    """Whether matplotlib will move the frame so that all its labels and legends have room."""
    engine = figure_of(axes).get_layout_engine()
    return isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine) and axes.get_subplotspec() is not None


def room_of(axes: Axes) -> tuple[float, float]:
    """Roughly the width and height, in points, of the frame before a legend or a colour bar takes its share."""
    assert axes.figure is not None
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    return box.width * 72 / axes.figure.dpi, box.height * 72 / axes.figure.dpi


def room_within_labels(axes: Axes) -> tuple[float, float]:
    """The same, but exactly, once the panel has its labels and its title."""
    cell = axes.get_subplotspec()
    if cell is None or cell.get_topmost_subplotspec() is not cell or not laid_out(axes):
        return room_of(axes)
    assert axes.figure is not None
    whole, frame = axes.figure.bbox, axes.get_window_extent()
    labelled = axes.get_tightbbox(bbox_extra_artists=[], for_layout_only=True) or frame
    grid: Any = cell.get_gridspec()
    across, down = grid.get_width_ratios(), grid.get_height_ratios()
    width = whole.width * sum(across[column] for column in cell.colspan) / sum(across)
    height = whole.height * sum(down[row] for row in cell.rowspan) / sum(down)
    width, height = width - (frame.x0 - labelled.x0), height - (labelled.height - frame.height)
    return width * 72 / axes.figure.dpi - 2 * PADDING, height * 72 / axes.figure.dpi - 2 * PADDING


@contextmanager
def kept_in_place(axes: Axes) -> Iterator[None]:
    """Takes the room for the legend and colour bars that are drawn meanwhile from the frame, as `colorbar` does."""
    if axes in SHRUNK and axes.get_position(original=True).bounds == SHRUNK[axes][1].bounds:
        move(axes, SHRUNK[axes][0])
    yield
    if laid_out(axes):
        return
    assert axes.figure is not None
    legend, frame, whole = axes.get_legend(), axes.get_window_extent(), axes.figure.bbox
    extras = [box for each in (*axes.child_axes, legend) if each and (box := each.get_tightbbox())]
    if not extras:
        return
    found = axes.get_position(original=True).frozen()
    right = max(box.x1 - frame.x1 for box in extras) / whole.width
    if right > 0:
        right += intrusion(axes)
    top = (legend.get_window_extent().y1 - frame.y1) / whole.height if legend else 0
    width, height = (max(side - max(0, taken), side / 4) for side, taken in ((found.width, right), (found.height, top)))
    move(axes, Bbox.from_bounds(found.x0, found.y0, width, height))
    SHRUNK[axes] = found, axes.get_position(original=True).frozen()


def intrusion(axes: Axes) -> float:
    """How far the next panel's labels reach into this one's box if they are as wide as its own, in figure widths."""
    assert axes.figure is not None
    cell, own = axes.get_subplotspec(), axes.yaxis.get_tightbbox()
    if cell is None or cell.is_last_col() or own is None:
        return 0.0
    _, _, lefts, rights = cell.get_gridspec().get_grid_positions(axes.figure)  # type: ignore[arg-type]
    gap = lefts[cell.colspan.stop] - rights[cell.colspan.stop - 1]
    needed = axes.get_window_extent().x0 - own.x0 + PADDING * axes.figure.dpi / 72
    return float(max(0, needed / axes.figure.bbox.width - gap))


def move(axes: Axes, box: Bbox) -> None:
    axes.set_position(box)
    axes.set_in_layout(True)  # The call above takes the axes out of any later `tight_layout`.
