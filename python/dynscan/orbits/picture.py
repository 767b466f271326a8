"""Draws an orbit: its time series, its phase portrait, and its cobweb or return map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import ConfigError
from ..output.contents import Array
from ..plotting.figure import Picture
from ..plotting.labels import PLAIN
from .following import Orbit

COLOURS = ("#2b6cb8", "#e08a10", "#2a9d5c")
WEB = "#d63a2f"
SHOWN_STEPS = 100  # Of a map's time series and cobweb. More would fill the panel.
SHOWN_SWINGS = 40


def draw(orbit: Orbit, title: str, cobweb: bool, upright: bool = False) -> Figure:
    """An `upright` picture fits a narrow column."""
    if not len(orbit.times):
        raise ConfigError(f"the orbit has no states to draw: {orbit.status}")
    figure = Picture(figsize=(4.2, 3.9) if upright else (8, 6.4), dpi=200, layout="constrained")
    panels = figure.subplot_mosaic("SS;PR", height_ratios=[1, 1.35])
    draw_series(panels["S"], orbit)
    draw_portrait(panels["P"], orbit)
    draw_returns(panels["R"], orbit, cobweb)
    for axes in panels.values():
        axes.tick_params(labelsize=7 if upright else 9)
        axes.locator_params(nbins=4 if upright else 6)
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set(fontsize=8 if upright else 10, **PLAIN)
    if title:
        figure.suptitle(title, fontsize=10, **PLAIN)
    return figure


def maxima(values: Array) -> Array:
    return np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])) + 1


def draw_series(axes: Axes, orbit: Orbit) -> None:
    stepped = orbit.clock == "n"
    peaks = maxima(orbit.states[:, 0])
    smooth = SHOWN_SWINGS < len(peaks) < len(orbit.times) / 8  # Noise has a peak every few samples.
    first = -SHOWN_STEPS if stepped else peaks[-SHOWN_SWINGS] if smooth else 0
    for name, values, colour in zip(orbit.names, orbit.states[first:].T, COLOURS, strict=False):
        axes.plot(orbit.times[first:], values, ".-" if stepped else "-", color=colour, lw=0.7, ms=2.5, label=name)
    axes.set(xlabel=orbit.clock, title="time series")
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.margins(x=0)
    axes.legend(
        axes.lines,
        orbit.names[: len(COLOURS)],
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        fontsize=8,
        frameon=False,
        handlelength=1,
        borderaxespad=0.2,
    )


def draw_dots(axes: Axes, x: Array, y: Array, colour: str = COLOURS[0]) -> None:
    few = len(np.unique(np.round(x / (np.ptp(x) or 1), 3))) < 70 if len(x) else True
    axes.plot(x, y, "o", color=colour, ms=3.5 if few else 0.8, mew=0, rasterized=not few)


def draw_portrait(axes: Axes, orbit: Orbit) -> None:
    x, name = orbit.states[:, 0], orbit.names[0]
    if orbit.variables == 1 and orbit.clock == "n":
        axes.hist(x, 100, range=padded(x), color=COLOURS[0])
        axes.set(xlabel=name, ylabel="states", title="histogram")
        return
    if orbit.variables == 1:
        lag = max(1, int(np.median(np.diff(peaks))) // 4) if len(peaks := maxima(x)) > 2 else 1
        lag = min(lag, len(x) - 1)
        x, y, other = x[lag:], x[: len(x) - lag], f"{name}(t − {abs(orbit.times[lag] - orbit.times[0]):.3g})"
    else:
        second = min(orbit.variables, 3) - 1  # Of three variables, the first and the last show the most.
        y, other = orbit.states[:, second], orbit.names[second]
    if orbit.clock == "n":
        draw_dots(axes, x, y)
    else:
        axes.plot(*broken_at_wraps(x, y), color=COLOURS[0], lw=0.35)
        axes.plot(x[-1:], y[-1:], "o", color=COLOURS[0], ms=3)  # An orbit at rest has no line.
        if orbit.crossings is not None and orbit.variables > 1:
            draw_dots(axes, orbit.crossings[:, 0], orbit.crossings[:, second], WEB)
    axes.set(xlabel=name, ylabel=other, title="phase portrait")


def broken_at_wraps(x: Array, y: Array) -> tuple[Array, Array]:
    """A line across the whole panel, where an angle comes round, is no part of the orbit."""
    jumps = np.flatnonzero((np.abs(np.diff(x)) > 0.9 * np.ptp(x)) | (np.abs(np.diff(y)) > 0.9 * np.ptp(y))) + 1
    return np.insert(x, jumps, np.nan), np.insert(y, jumps, np.nan)


def draw_returns(axes: Axes, orbit: Orbit, cobweb: bool) -> None:
    if orbit.crossings is not None:
        # A section holds one variable still, so the one that moves most over its points is shown.
        spread = (
            np.ptp(orbit.crossings, axis=0) / (np.ptp(orbit.states, axis=0) + 1e-300) if len(orbit.crossings) else [1]
        )
        which = int(np.argmax(spread[: orbit.variables]))
        values, name = orbit.crossings[:, which], f"{orbit.names[which]} at the section"
    elif orbit.clock == "t":
        values, name = peak_values(orbit.states[:, 0]), f"maximum of {orbit.names[0]}"
    else:
        values, name = orbit.states[:, 0], orbit.names[0]
    axes.set(xlabel=name, ylabel="next", title="cobweb" if cobweb else "return map")
    if len(values) < 2:
        axes.text(0.5, 0.5, "no returns", ha="center", transform=axes.transAxes, fontsize=8)
        return
    ends = padded(values)
    axes.plot(ends, ends, color="#999999", lw=0.6)
    if cobweb:
        corners = np.repeat(values[-SHOWN_STEPS:], 2)
        axes.plot(corners[:-1], corners[1:], color=WEB, lw=0.5)
    draw_dots(axes, values[:-1], values[1:])
    axes.set(xlim=ends, ylim=ends)


def peak_values(values: Array) -> Array:
    """The tops of the parabolas through each maximum and its neighbours."""
    before, peak, after = (values[maxima(values) + shift].astype(float) for shift in (-1, 0, 1))
    return np.asarray(peak + (after - before) ** 2 / (8 * (2 * peak - before - after)))


def padded(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = max(0.06 * (high - low), 1e-3 * abs(high)) or 1
    return low - margin, high + margin
