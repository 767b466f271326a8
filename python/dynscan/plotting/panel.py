"""What all kinds of panel share: their size, labels and ticks."""

import math

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator, MaxNLocator, ScalarFormatter

from .dimensions import Dimension, Role
from .labels import PLAIN, chosen, in_points, wrapped
from .options import Options
from .room import room_of
from .times import times
from .view import View

INK = "#14141e"


def label(axes: Axes, view: View, across: str, up: str, options: Options) -> None:
    """Names the axes, and tells above the panel which slice it shows, unless the user has a title for that place."""
    moment = view.having(Role.TIME)
    if moment and len(view.picks[moment]) == 1 and (clock := times(view, moment)) is not None:
        view = view.noting(f"time {clock[0]:.6g}")
    width, height = room_of(axes)
    for axis, given, own, length in (
        (axes.xaxis, options.xlabel, across, width),
        (axes.yaxis, options.ylabel, up, height),
    ):
        text, style = chosen(given, wrapped(own, rcParams["axes.labelsize"], 1.1 * length))
        axis.set_label_text(text, **style)
        write_ticks_in_full(axis)
    if options.title is None:
        axes.set_title(wrapped(view.caption(), "small", 0.9 * width), loc="left", fontsize="small", **PLAIN)
    else:
        axes.set_title(options.title, loc="center", parse_math=True)


def write_ticks_in_full(axis: Axis) -> None:
    """Without an offset in the corner, which is easily overlooked."""
    if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
        formatter.set_useOffset(False)
        formatter.set_powerlimits((-4, 6))


def most_ticks(axes: Axes, characters: int) -> int:
    """How many labels of that length fit side by side under the frame, which may lose a third to a legend."""
    return max(2, int(0.66 * room_of(axes)[0] / (0.64 * (characters + 1) * in_points(rcParams["xtick.labelsize"]))))


def scale_axis(axes: Axes, side: str, dimension: Dimension, low: float, high: float) -> None:
    axis = axes.xaxis if side == "x" else axes.yaxis
    if dimension.log and high > 0:
        axes.set(**{f"{side}scale": "log"})
    elif dimension.log:
        # Beyond its threshold, symlog is a true logarithm of negative numbers too.
        (axes.set_xscale if side == "x" else axes.set_yscale)("symlog", linthresh=-high)
    elif dimension.counts:
        axis.set_major_locator(MaxNLocator("auto", integer=True))
    elif side == "x" and low < high and isinstance(axis.get_major_locator(), AutoLocator):
        # Matplotlib spaces ticks for labels of four characters, and those of a close look are longer.
        characters = 4 + math.ceil(math.log10(max(abs(low), abs(high), min(1, 1e4 * (high - low))) / (high - low)))
        if characters > 5:
            axis.set_major_locator(MaxNLocator(min(9, most_ticks(axes, characters)), steps=[1, 2, 2.5, 5, 10]))
    if low < high:
        axes.set(**{f"{side}lim": (low, high)})
