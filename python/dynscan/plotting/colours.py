"""Turns values into colours: distinct ones for categories, a scale for quantities."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import (
    Colormap,
    LinearSegmentedColormap,
    ListedColormap,
    LogNorm,
    Normalize,
    TwoSlopeNorm,
    to_rgb,
)

from .dimensions import Array
from .errors import BadInput
from .marks import BY_STATUS, Data, Mark

Limits = tuple[float | None, float | None]

MOST_LISTED = 32
FIRST_COLOURS = ["#2b6cb8", "#f29e1f", "#2a9d5c", "#d63a2f", "#8e5bbf", "#62c6e8", "#f0e03c", "#8a5226"]
# Dark at zero, so that the noise about a vanishing exponent does not look like chaos.
NEGATIVE = LinearSegmentedColormap.from_list("negative", ["#a9d3f2", "#3d8bd4", "#1b4794", "#0a1238"])
POSITIVE = LinearSegmentedColormap.from_list("positive", ["#400808", "#c22d14", "#f58a1b", "#ffe83d"])


@dataclass
class Paint:
    rgb: Array
    legend: list[Mark] = field(default_factory=list)
    scale: ScalarMappable | None = None
    extend: str = "neither"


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
    taken = oklab(np.array(chosen + [as_bytes(mark.colour) for mark in BY_STATUS.values()]))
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


def paint_categories(data: Data, label: Callable[[int], str], first: int | None, most: int = MOST_LISTED) -> Paint:
    """The legend lists the categories of largest area. Numbers from `first` have the same colour in every picture."""
    values, inverse, areas = np.unique(data.values[data.good], return_inverse=True, return_counts=True)
    listed = np.argsort(-areas, kind="stable")[:most].tolist()
    own = {} if first is None else {each: int(values[each]) - first for each in listed}
    slots = {each: slot for each, slot in own.items() if 0 <= slot < MOST_LISTED}
    spare = (slot for slot in range(MOST_LISTED) if slot not in own.values())
    listed = listed if first is None else sorted(listed)
    slots |= {each: next(spare) for each in listed if each not in slots}

    # The rest keep colours of their own, so that their regions show, but paler ones than those in the legend.
    pale = (palette()[MOST_LISTED:] * 0.55 + 255 * 0.45).astype(np.uint8)
    colours = pale[np.arange(len(values)) % len(pale)]
    for each, slot in slots.items():
        colours[each] = palette()[slot]
    legend = [Mark(label(int(values[each])), "#" + bytes(colours[each]).hex()) for each in listed]
    if len(values) > len(listed):
        legend.append(Mark(f"{len(values) - len(listed):,} more, paler", "none"))
    return Paint(marked(data, colours[inverse]), [*legend, *data.marks])


def paint_bits(data: Data) -> Paint:
    states = [Mark("0", "#f6f3ea"), Mark("1", "#14141e")]
    colours = np.array([as_bytes(state.colour) for state in states])
    return Paint(marked(data, colours[data.values[data.good].astype(int)]), [*states, *data.marks])


def paint_linear(data: Data, limits: Limits, outliers: bool) -> Paint:
    values = data.values[data.good].astype(float)
    ends = (values.min(), values.max()) if outliers and len(values) else bulk(values)
    return paint_scale(data, values, colormaps["viridis"], Normalize(*overridden(ends, limits)))


def paint_split(data: Data, limits: Limits) -> Paint:
    values = data.values[data.good].astype(float)
    low, high = bulk(values)
    if (values < 0).any():
        # An exponent has a pole at each superstable cycle, and a whole line of the scan can lie on one.
        low = max(low, 4 * float(np.percentile(values[values < 0], 10)))
    # However rare a sign is, it must keep its own half of the scale; and noise must not fill that half.
    low = min(low, -high / 4) if (values < 0).any() else 0.0
    high = max(high, -low / 4) if (values > 0).any() or low == 0 else 0.0
    low, high = overridden((low, high), limits)
    if low >= 0 or high <= 0:
        return paint_scale(data, values, POSITIVE if low >= 0 else NEGATIVE, Normalize(low, high))
    steps = np.linspace(0, 1, 128)
    both = ListedColormap(np.vstack([NEGATIVE(steps), POSITIVE(steps)]))
    return paint_scale(data, values, both, TwoSlopeNorm(0, low, high))


def paint_log(data: Data, limits: Limits) -> Paint:
    zero = data.good & (data.values <= 0)
    shown = Data(data.values, data.marks, data.good & ~zero)
    values = data.values[shown.good].astype(float)
    require_positive(limits)
    low, high = (10**end for end in bulk(np.log10(values)))
    # The faintest colour stays well clear of the white of empty cells.
    colours = ListedColormap(colormaps["magma_r"](np.linspace(0.06, 1, 128)))
    paint = paint_scale(shown, values, colours, LogNorm(*overridden((low, high), limits)))
    paint.rgb[zero] = 255
    return paint


def require_positive(limits: Limits) -> None:
    if any(limit is not None and limit <= 0 for limit in limits):
        raise BadInput("--range must be positive for a result on a logarithmic scale")


def paint_scale(data: Data, values: Array, colours: Colormap, norm: Normalize) -> Paint:
    if len(values) == 0:
        return Paint(marked(data, np.zeros(3)), list(data.marks))
    scale = ScalarMappable(norm, colours)
    low, high = scale.get_clim()
    below, above = values.min() < low - 1e-9 * abs(low), values.max() > high + 1e-9 * abs(high)
    extend = "both" if below and above else "min" if below else "max" if above else "neither"
    rgb = marked(data, scale.to_rgba(np.clip(values, low, high), bytes=True)[:, :3])
    return Paint(rgb, list(data.marks), scale, extend)


def bulk(values: Array) -> tuple[float, float]:
    """The range of the values, without outliers that would leave no colours for the rest."""
    if len(values) == 0:
        return 0.0, 1.0
    least, low, high, most = np.percentile(values, [0, 1, 99, 100]).tolist()
    reach = (high - low) / 4 or np.inf
    return least if low - least <= reach else low, most if most - high <= reach else high


def overridden(found: tuple[float, float], limits: Limits) -> tuple[float, float]:
    low, high = (end if limit is None else limit for end, limit in zip(found, limits, strict=True))
    if high - low > 1e-12 * max(abs(low), abs(high)):
        return low, high
    if limits[1] is not None:
        return high - (abs(high) / 10 or 1), high
    return low, low + (abs(low) / 10 or 1)
