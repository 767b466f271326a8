"""What all kinds of panel share: options, labels and legends. Names from the file are never read as mathtext."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .colours import Limits
from .dimensions import Dimension, Role
from .marks import Mark
from .times import times
from .view import View

INK = "#14141e"
TITLES = {
    "lyapunov": "Lyapunov exponent",
    "lyapunov_error": "standard error of the exponent",
    "kaplan_yorke": "Kaplan–Yorke dimension",
    "ftle": "finite-time Lyapunov exponent",
    "density": "states per bin",
    "density_outside": "states outside the grid",
    "bandcount": "bands",
    "attractor_count": "attractors",
    "spectrum": "power",
    "period_time": "duration of a period",
    "first_time": "first time",
    "rotation_number": "rotation number",
    "wave_number": "wave number",
    "capacity_dimension": "capacity dimension",
    "information_dimension": "information dimension",
    "correlation_dimension": "correlation dimension",
}
STATES = ("last_states", "snapshots")


@dataclass(frozen=True)
class Options:
    limits: Limits = (None, None)
    borders: bool = False
    transpose: bool = False


def quantity(view: View) -> str:
    name, component = view.result.name, view.component()
    if name in STATES and component:
        return component
    return TITLES.get(name, name) + (f" of {component}" if component else "")


def shortened(word: str, most: int = 20) -> str:
    return word if len(word) <= most else f"{word[: most - 7]}…{word[-4:]} ({len(word)})"


def label(axes: Axes, view: View, across: str, up: str) -> None:
    moment = view.having(Role.TIME)
    if moment and len(view.picks[moment]) == 1 and (clock := times(view, moment)) is not None:
        view = view.noting(f"time {clock[0]:.6g}")
    axes.set_xlabel(across, parse_math=False)
    axes.set_ylabel(up, parse_math=False)
    axes.set_title(textwrap.fill(view.caption(), 64), loc="left", fontsize="small", parse_math=False)


def scale_axis(axes: Axes, side: str, dimension: Dimension, low: float, high: float) -> None:
    if dimension.log and high > 0:
        axes.set(**{f"{side}scale": "log"})
    elif dimension.log:
        # Beyond its threshold, symlog is a true logarithm of negative numbers too.
        (axes.set_xscale if side == "x" else axes.set_yscale)("symlog", linthresh=-high)
    elif dimension.counts:
        (axes.xaxis if side == "x" else axes.yaxis).set_major_locator(MaxNLocator("auto", integer=True))
    if low < high:
        axes.set(**{f"{side}lim": (low, high)})


def swatches(marks: list[Mark]) -> list[tuple[str, Artist]]:
    return [
        (mark.label, Patch(facecolor=mark.colour, edgecolor="none" if mark.colour == "none" else INK, linewidth=0.4))
        for mark in marks
    ]


def add_legend(axes: Axes, entries: list[tuple[str, Artist]], title: str = "", above: bool = False) -> None:
    """Puts a legend beside the panel, or above it where a colour bar has that place."""
    if not entries:
        return
    figure, grid = axes.figure, axes.get_gridspec()
    assert figure is not None and grid is not None
    rows = max(4, int((figure.bbox.height / figure.dpi / grid.nrows - 0.9) / 0.16))
    legend = axes.legend(
        [handle for _, handle in entries],
        # Matplotlib would drop a label that starts with an underscore, so the texts are set afterwards.
        ["-"] * len(entries),
        loc="lower right" if above else "upper left",
        bbox_to_anchor=(1, 1) if above else (1.015, 1),
        ncols=min(len(entries), 4) if above else math.ceil(len(entries) / rows),
        title=title,
        alignment="left",
        fontsize="small",
        frameon=False,
        borderaxespad=0.1,
        borderpad=0.1,
        labelspacing=0.3,
        columnspacing=1,
        handlelength=1.1,
        handletextpad=0.5,
    )
    legend.get_title().set_parse_math(False)
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, parse_math=False)
    if above and (caption := axes.get_title("left")):
        pad = 6 + 11 * np.ceil(len(entries) / 4)
        axes.set_title(caption, loc="left", fontsize="small", parse_math=False, pad=pad)
