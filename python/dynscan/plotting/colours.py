"""Colours for categories, and what a painted panel consists of. `scales` has the colours for quantities."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, to_rgb

from ..output.contents import Array
from .marks import FATES, INFERRED, NOT_COMPUTED, Data, Mark

MOST_LISTED = 32
FIRST_COLOURS = ["#2b6cb8", "#f29e1f", "#2a9d5c", "#d63a2f", "#8e5bbf", "#62c6e8", "#f0e03c", "#8a5226"]


@dataclass
class Bar:
    scale: ScalarMappable
    extend: str  # At which ends there are values beyond the scale, in matplotlib's words.
    ticks: list[float] | None = None
    label: str | None = None  # Mathtext, in place of the result's name.


@dataclass
class Paint:
    rgb: Array
    # The whole legend, and then ever shorter versions of it for a small panel.
    legends: list[list[Mark]]
    bars: list[Bar] = field(default_factory=list)


def as_bytes(colour: str) -> Array:
    return np.array([round(255 * part) for part in to_rgb(colour)], np.uint8)


def oklab(rgb: Array) -> Array:
    """Coordinates in which distance follows what the eye sees."""
    cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
    opponents = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return np.asarray(np.cbrt((rgb / 255) ** 2.2 @ np.transpose(cones)) @ np.transpose(opponents))


@cache
def palette() -> Array:
    """Each colour is the farthest from all before it and from the marks. Greys are left to the marks."""
    levels = np.linspace(20, 240, 16).astype(np.uint8)
    candidates = np.stack(np.meshgrid(levels, levels, levels), -1).reshape(-1, 3)
    places = oklab(candidates)
    chroma = np.hypot(places[:, 1], places[:, 2])
    usable = (chroma > 0.06) & (chroma < 0.21) & (places[:, 0] > 0.47)
    candidates, places = candidates[usable], places[usable]
    chosen = [as_bytes(colour) for colour in FIRST_COLOURS]
    marks = [as_bytes(mark.colour) for mark in FATES.values() if mark not in (NOT_COMPUTED, INFERRED)]
    taken = oklab(np.array(chosen + marks))
    distance = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
    while len(chosen) < 256:
        best = np.argmax(distance)
        chosen.append(candidates[best])
        distance = np.minimum(distance, np.linalg.norm(places - places[best], axis=1))
    return np.array(chosen)


def marked(data: Data, good_colours: Array) -> Array:
    rgb = np.empty((*data.values.shape, 3), np.uint8)
    rgb[data.good] = good_colours
    for mark, mask in data.marks.items():
        rgb[mask] = as_bytes(mark.colour)
    return rgb


def distinct_colours(count: int, colours: Colormap | None) -> Array:
    """A qualitative colour map such as tab10 gives its colours in turn, and any other is sampled evenly."""
    if colours is None:
        return np.asarray(palette()[np.arange(count) % MOST_LISTED])
    places = np.arange(count) % colours.N if colours.N <= MOST_LISTED else np.linspace(0, 1, count)
    return np.asarray(colours(places, bytes=True))[:, :3]


def paint_categories(
    data: Data, label: Callable[[int], str], first: int | None, own: Colormap | None, most: int = MOST_LISTED
) -> Paint:
    """The legend lists the categories of largest area. Numbers from `first` have the same colour in every picture."""
    values, inverse, areas = np.unique(data.values[data.good], return_inverse=True, return_counts=True)
    largest = np.argsort(-areas, kind="stable")[:most].tolist()
    listed = largest if first is None else sorted(largest)
    fixed = {} if first is None or own else {each: int(values[each]) - first for each in listed}
    slots = {each: slot for each, slot in fixed.items() if 0 <= slot < MOST_LISTED}
    spare = (slot for slot in range(MOST_LISTED) if slot not in fixed.values())
    slots |= {each: next(spare) for each in listed if each not in slots}

    # The rest keep colours of their own, so that their regions show, but paler ones than those in the legend.
    rest = distinct_colours(len(values), own) if own else palette()[MOST_LISTED:]
    colours = (rest * 0.55 + 255 * 0.45).astype(np.uint8)[np.arange(len(values)) % max(1, len(rest))]
    strong = distinct_colours(len(listed), own) if own else palette()
    for each, slot in slots.items():
        colours[each] = strong[slot]
    entries = {each: Mark(label(int(values[each])), "#" + bytes(colours[each]).hex()) for each in listed}

    def legend(count: int) -> list[Mark]:
        shown = [entry for each, entry in entries.items() if each in largest[:count]]
        more = f"{len(values) - len(shown):,} more{', paler' if count == most else ''}"
        return [*shown, *([Mark(more, "none")] if len(shown) < len(values) else []), *data.marks]

    counts = [most, *(count for count in (24, 16, 12, 8, 6, 4, 2) if count < len(listed))]
    return Paint(marked(data, colours[inverse]), [legend(count) for count in counts])


def paint_bits(data: Data) -> Paint:
    states = [Mark("0", "#f6f3ea"), Mark("1", "#14141e")]
    colours = np.array([as_bytes(state.colour) for state in states])
    return Paint(marked(data, colours[data.values[data.good].astype(int)]), [[*states, *data.marks]])
