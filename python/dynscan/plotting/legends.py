"""Legends and colour bars. They lie outside the frame, and are made to fit the room that their panel has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from .colours import Bar
from .labels import PLAIN, chosen, in_points, width_of, wrapped
from .marks import Mark
from .panel import INK, write_ticks_in_full
from .room import room_of, room_within_labels

Entry = tuple[str, Artist]

# In multiples of the font size.
SPACING = {"labelspacing": 0.25, "columnspacing": 0.8, "handlelength": 1.1, "handletextpad": 0.4}
LINE_HEIGHT = 1.05 + SPACING["labelspacing"]
# In points. Journals accept no smaller type.
SMALLEST_TYPE = 6.0
# The share of a panel's width, or of its height, that a legend may take.
MOST_SHARE = 0.36


@dataclass(frozen=True)
class Layout:
    size: float  # Of the type.
    columns: int
    above: bool
    height: float


def swatches(marks: Sequence[Mark]) -> list[Entry]:
    return [
        (mark.label, Patch(facecolor=mark.colour, edgecolor="none" if mark.colour == "none" else INK, linewidth=0.4))
        for mark in marks
    ]


def add_legend(
    axes: Axes, versions: Sequence[list[Entry]], title: str = "", given: str | None = None, beside: bool = True
) -> None:
    """Shows the first of the `versions` that fits, so each should be shorter than the one before.

    `given` is the user's text in place of `title`. Without `beside`, a colour bar has that place.
    """
    if not versions[0]:
        return
    heading, style = chosen(given, title)
    width, height = room_within_labels(axes)
    # A formula is much narrower than its source, and cannot be measured as plain text.
    measured = heading if "$" not in (given or "") else "M" * min(len(heading) // 2, 8)
    for entries in versions:
        names = [name for name, _ in entries]
        if layout := next(layouts(names, measured, width if beside else 0.8 * width, height, beside), None):
            break
    else:  # The panel is tiny, so the legend takes more than its share.
        layout = Layout(SMALLEST_TYPE, 1, not beside, len(entries) * LINE_HEIGHT * SMALLEST_TYPE)

    legend = axes.legend(
        [handle for _, handle in entries],
        # Matplotlib would drop a label that starts with an underscore, so the texts are set afterwards.
        ["-"] * len(entries),
        loc="lower left" if layout.above else "upper left",
        bbox_to_anchor=(0, 1.01) if layout.above else (1.015, 1),
        ncols=layout.columns,
        title=heading,
        alignment="left",
        fontsize=layout.size,
        title_fontsize=1.15 * layout.size,
        frameon=False,
        borderaxespad=0.1,
        borderpad=0.1,
        **SPACING,
    )
    legend.get_title().set(**style)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **PLAIN)
    if layout.above:
        # The three titles of an Axes share one distance from the frame.
        axes.set_title(axes.get_title("right"), loc="right", pad=layout.height + 8)


def layouts(names: list[str], title: str, width: float, height: float, beside: bool) -> Iterator[Layout]:
    """Those that fit the room, best first: large type before small, and usually beside the frame before above it."""
    measure = cache(lambda text: width_of(text, 10) / 10)  # In multiples of the font size, like all below.
    widths = np.array([measure(name) for name in names]) + SPACING["handlelength"] + SPACING["handletextpad"]

    def extent(columns: int) -> tuple[float, float]:
        parts = np.array_split(widths, columns)
        across = sum(part.max() for part in parts) + (columns - 1) * SPACING["columnspacing"]
        return max(across, 1.15 * measure(title)), (len(parts[0]) + 1.15 * len(title.splitlines())) * LINE_HEIGHT

    extents = {columns: extent(columns) for columns in range(1, len(names) + 1)}
    usual = in_points("small")
    for size in (usual, *(each for each in (7.0, SMALLEST_TYPE) if each < usual)):
        at_the_side = [
            Layout(size, columns, False, size * down)
            for columns, (across, down) in extents.items()
            if beside and size * across <= MOST_SHARE * width and size * down <= height
        ]
        # Above the frame, the fewest rows are best, and then the fewest columns.
        above = [
            Layout(size, columns, True, size * down)
            for columns, (across, down) in sorted(extents.items(), key=lambda item: item[1][1])
            if size * across <= 0.97 * width and size * down <= 0.8 * MOST_SHARE * height
        ]
        # In a narrow panel, a few long names would leave an empty strip of its whole height beside the frame.
        wasteful = above and size * extents[1][0] / width > max(0.25, 1.5 * above[0].height / height)
        yield from above + at_the_side if wasteful else at_the_side + above


def add_colour_bars(axes: Axes, bars: Sequence[Bar], title: str, given: str | None) -> None:
    """Stacks the bars beside the frame, the first on top. `given` is the user's label for that one."""
    assert axes.figure is not None
    width, height = room_of(axes)
    gap = 0.06
    length = (1 + gap) / len(bars) - gap
    thickness = float(np.clip(9 / width, 0.035, 0.06))
    for number, bar in enumerate(bars):
        place = axes.inset_axes((1 + 0.7 * thickness, 1 - length - number * (length + gap), thickness, length))
        drawn = axes.figure.colorbar(bar.scale, cax=place, extend=bar.extend, ticks=bar.ticks)
        write_ticks_in_full(place.yaxis)
        if bar.ticks is not None:
            drawn.minorticks_off()
        own = wrapped(title, rcParams["axes.labelsize"], 0.95 * length * height)
        text, style = chosen(given if number == 0 and given is not None else bar.label, own)
        drawn.set_label(text, **style)
