"""Colour scales for quantities: linear, logarithmic, and split at zero."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, FuncNorm, LinearSegmentedColormap, ListedColormap, LogNorm, Normalize, to_hex
from matplotlib.ticker import MaxNLocator

from ..errors import ConfigError
from ..output.contents import Array
from .colours import Bar, Paint, as_bytes, marked
from .marks import Data, Mark
from .options import Limits, Options

# All three are darkest next to zero, so that a value just outside the neutral band does not catch the eye.
NEGATIVE = LinearSegmentedColormap.from_list("negative", ["#a9d3f2", "#3d8bd4", "#2256a8", "#15296b"])
POSITIVE = LinearSegmentedColormap.from_list("positive", ["#6e0e0e", "#cc3314", "#f58a1b", "#ffe83d"])
SECOND = LinearSegmentedColormap.from_list("second", ["#d2f0e6", "#6cc5b3", "#218a85", "#0d4650"])
NEUTRAL = "#111111"
# The number of colours on either side of zero, and the height that the neutral band has on the same scale.
SIDE_STEPS, BAND_STEPS = 128, 12


def paint_linear(data: Data, options: Options, outliers: bool) -> Paint:
    values = data.values[data.good].astype(float)
    ends = (values.min(), values.max()) if outliers and len(values) else bulk(values)
    norm = Normalize(*overridden(ends, options.limits))
    return paint_scale(data, bar_for(values, options.colours or colormaps["viridis"], norm))


def paint_log(data: Data, options: Options, counts: bool) -> Paint:
    """Zero has no place on the scale. For `counts` it is an empty bin, and white; else it has a colour of its own."""
    whole = options.colours or colormaps["magma_r"]
    zero = data.good & (data.values <= 0)
    named = {} if counts or not zero.any() else {zero_mark(data.values[zero], to_hex(whole(0.0))): zero}
    shown = Data(data.values, named | data.marks, data.good & ~zero)
    values = data.values[shown.good].astype(float)
    require_positive(options.limits)
    low, high = (10**end for end in bulk(np.log10(values)))
    # The faintest colour stays well clear of zero's.
    colours = whole if options.colours and not named else ListedColormap(whole(np.linspace(0.06, 1, 128)))
    paint = paint_scale(shown, bar_for(values, colours, LogNorm(*overridden((low, high), options.limits))))
    if counts:
        paint.rgb[zero] = 255
    return paint


def zero_mark(values: Array, colour: str) -> Mark:
    """For the values that a logarithmic scale cannot show."""
    return Mark("≤ 0" if (values < 0).any() else "0", colour)


def require_positive(limits: Limits) -> None:
    if any(limit is not None and limit <= 0 for limit in limits):
        raise ConfigError("--range must be positive for a result on a logarithmic scale")


def paint_split(data: Data, options: Options, zero: float = 0.0) -> Paint:
    """Values within `zero` of 0 get a neutral colour, which the legend explains."""
    values = data.values[data.good].astype(float)
    bar = split_bar(values, options.limits, zero, options.colours)
    paint = paint_scale(data, bar)
    low, high = bar.scale.get_clim()
    if zero and low < zero and high > -zero and (np.abs(values) <= zero).any():
        paint.legends[0].insert(0, neutral_mark(bar, zero))
    return paint


def paint_two_exponents(first: Data, second: Array, options: Options, zero: float) -> Paint:
    """Along a flow's cycle or torus the first exponent is zero, and the second tells how strongly it attracts."""
    regular = first.good & (np.abs(first.values) <= zero)
    if not regular.any():
        return paint_split(first, options, zero)
    others = Data(first.values, first.marks, first.good & ~regular)
    low, high = options.limits
    at_rest = (others.values[others.good] < 0).any()
    paint = paint_split(others, replace(options, limits=(low if at_rest else None, high)), zero)
    for bar in paint.bars:
        bar.label = r"$\lambda_1$"

    # Rounding can put the second exponent above the first; and it is −∞ where a reset collapses a direction.
    values = np.minimum(np.nan_to_num(second[regular].astype(float), neginf=-np.inf), 0)
    limits = (low if low is not None and low < -zero else None, None)
    bar = split_bar(np.append(values[np.isfinite(values)], -2 * zero), limits, zero, None, SECOND)
    bar.label = r"$\lambda_2$ ($\lambda_1 = 0$)"
    paint.rgb[regular] = colours_of(values, bar)
    if (values < -zero).any():
        paint.bars.append(bar)
    if (values >= -zero).any():
        paint.legends[0].insert(0, replace(neutral_mark(bar, zero), label=f"both 0 ± {zero:g}"))
    return paint


def neutral_width(first: Data, second: Array | None, resolution: float | None) -> float:
    """How far from 0 an exponent can be and still be zero, to two digits.

    On a cycle or a torus, nearby orbits part by a bounded factor, or in proportion to time. That is some e-folds in
    all, so the measured exponent is a few times the `resolution`, and ten times is beyond most such orbits. The band
    is also at least one step of the colour scale, which covers the integrator's error on a very long orbit.
    """
    values = first.values[first.good].astype(float)
    width = max(10 * (resolution or 0), bulk(values)[1] / 256, 0)
    if resolution is None and second is not None:
        # Of an orbit whose length is unknown, all that can be said is that zero is small beside the other exponents.
        sizes = np.abs(np.concatenate([values, second[first.good]]))
        width = max(width, bulk(sizes[np.isfinite(sizes)])[1] / 100)
    return float(f"{width:.2g}")


def neutral_mark(bar: Bar, zero: float) -> Mark:
    return Mark(f"0 ± {zero:g}", to_hex(tuple(colours_of(np.zeros(1), bar)[0] / 255)))


def split_bar(values: Array, limits: Limits, zero: float, own: Colormap | None, negative: Colormap = NEGATIVE) -> Bar:
    """Each sign has half of the bar and a scale of its own, with the neutral band between them."""
    below, above = values[values < -zero], values[values > zero]
    low, high = bulk(values)
    if len(below):
        # An exponent has a pole at each superstable cycle, and a whole line of the scan can lie on one.
        low = max(low, 4 * float(np.percentile(below, 10)))
    # However rare a sign is, it must keep its own half of the scale; and noise must not fill that half.
    low = min(low, -high / 4, -2 * zero) if len(below) else -zero
    high = max(high, -low / 4, 2 * zero) if len(above) or low == 0 else zero
    low, high = overridden((low, high), limits)

    steps = np.linspace(0, 1, SIDE_STEPS)
    sides, neutral = [negative(steps), POSITIVE(steps)], np.append(as_bytes(NEUTRAL) / 255, 1)
    if own:
        middle = np.array(own(0.5))
        diverging = np.ptp(middle[:3]) < 0.12 and np.ptp(own(steps)[:, :3], axis=1).max() > 0.3  # Grey only there.
        halved = diverging or (low < -zero and high > zero)
        sides = [own(steps / 2), own(0.5 + steps / 2)] if halved else [own(steps)] * 2
        # White is taken: it stands for divergence.
        neutral = np.minimum(middle, (0.9, 0.9, 0.9, 1)) if diverging else neutral
    parts = [
        (max(low, start), min(high, end), colours)
        for start, end, colours in (
            (-np.inf, -zero, sides[0]),
            (-zero, zero, np.tile(neutral, (BAND_STEPS, 1))),
            (zero, np.inf, sides[1]),
        )
        if max(low, start) < min(high, end)
    ]
    knots = [low, *(end for _, end, _ in parts)]
    places = np.cumsum([0, *(len(colours) for _, _, colours in parts)])
    norm = FuncNorm((partial(np.interp, xp=knots, fp=places), partial(np.interp, xp=places, fp=knots)), low, high)
    bar = bar_for(values, ListedColormap(np.vstack([colours for _, _, colours in parts])), norm)
    # The halves have scales of their own, so each needs its own ticks. One next to the band would touch the 0.
    spans = [(low, min(0, high))] * (low < -zero) + [(max(0, low), high)] * (high > zero)
    ticks = {0.0, *(tick for span in spans for tick in MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(*span))}
    bar.ticks = [tick for tick in sorted(ticks) if low <= tick <= high and (tick == 0 or abs(tick) > 1.5 * zero)]
    return bar


def bar_for(values: Array, colours: Colormap, norm: Normalize) -> Bar:
    scale = ScalarMappable(norm, colours)
    low, high = scale.get_clim()
    below, above = (values < low - 1e-9 * abs(low)).any(), (values > high + 1e-9 * abs(high)).any()
    return Bar(scale, "both" if below and above else "min" if below else "max" if above else "neither")


def colours_of(values: Array, bar: Bar) -> Array:
    return np.asarray(bar.scale.to_rgba(np.clip(values, *bar.scale.get_clim()), bytes=True))[:, :3]


def paint_scale(data: Data, bar: Bar) -> Paint:
    if not data.good.any():
        return Paint(marked(data, np.zeros(3)), [list(data.marks)])
    return Paint(marked(data, colours_of(data.values[data.good].astype(float), bar)), [list(data.marks)], [bar])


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
