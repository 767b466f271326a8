"""The outlines of a map's regions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Transform

from ..output.contents import Array
from .marks import NOT_COMPUTED, Data

# More pieces of border than this are finer than a drawn line, and too heavy for a vector file.
MOST_SEGMENTS = 200_000
# A black line cannot be told from a colour whose brightness, from 0 to 255, is less than this.
DARK = 60


def region_numbers(data: Data) -> Array:
    """Equal within a region, and -1 where nothing is known."""
    numbers = np.unique(data.values, return_inverse=True)[1].reshape(data.values.shape)
    for count, (mark, mask) in enumerate(data.marks.items()):
        numbers[mask] = -1 if mark is NOT_COMPUTED else -2 - count
    return numbers


def draw_borders(axes: Axes, numbers: Array, rgb: Array, transform: Transform) -> None:
    """Borders are black, but silver along a dark region, which shows on the white of a diverged neighbour too.

    `transform` takes the unit square to the map.
    """
    dark = rgb @ np.array([0.3, 0.59, 0.11], np.float32) < DARK
    # For each direction, whether there is a border between a cell and the next, and whether one of the two is dark.
    walls = [(each[1:] != each[:-1]) & (each[1:] != -1) & (each[:-1] != -1) for each in (numbers, numbers.T)]
    shades = [each[1:] | each[:-1] for each in (dark, dark.T)]
    crowded = sum(wall.sum() for wall in walls) > MOST_SEGMENTS
    for colour, level, on_dark in (("black", 0, False), ("silver", 192, True)):
        own = [wall & (shade == on_dark) for wall, shade in zip(walls, shades, strict=True)]
        if crowded:
            rgb[1:][own[0]] = rgb[:, 1:][own[1].T] = level
        elif any(wall.any() for wall in own):
            x, y = (segments(own) / numbers.shape).T
            axes.add_artist(Line2D(x, y, color=colour, linewidth=0.4, transform=transform, gid=f"{colour}_borders"))


def segments(walls: list[Array]) -> Array:
    """The two ends of each straight run of border, counted in cells, with a row of NaN after them."""
    lines = []
    for axis, wall in enumerate(walls):
        change = np.diff(wall.astype(np.int8), axis=1, prepend=0, append=0)
        (level, start), (_, stop) = np.nonzero(change > 0), np.nonzero(change < 0)
        gap = np.full(len(level), np.nan)
        along = [np.column_stack([level + 1, level + 1, gap]).ravel(), np.column_stack([start, stop, gap]).ravel()]
        lines.append(np.column_stack(along[::-1] if axis else along))
    return np.concatenate(lines)
