"""Phase portraits, of one orbit or of all that a scan has."""

import math
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..output.contents import Array
from .colours import distinct_colours
from .curves import MOST_DOTS, MOST_POINTS, dots, shown
from .dimensions import Dimension, Role, indices
from .legends import Entry, add_legend, swatches
from .marks import UNDEFINED, load
from .options import Options
from .panel import INK, label
from .room import room_of
from .view import View

# Where not all samples of all orbits can be drawn, orbits are left out rather than cut shorter than this.
FEWEST_SAMPLES = 500
MOST_NAMED = 8
MOST_COLOURS = 256


def draw_portrait(axes: Axes, view: View, samples: Dimension, variables: Dimension, options: Options) -> None:
    """Draws the orbits of all the scan's points that the view has."""
    pair = indices(view.picks[variables][:2])
    view = view.narrowed(variables, pair[::-1] if options.transpose else pair)
    starts = view.free(Role.AXIS)
    view = with_fewer_orbits(view, MOST_DOTS // min(len(view.picks[samples]), FEWEST_SAMPLES))
    count = math.prod(len(view.picks[each]) for each in starts)
    view = view.latest(samples, MOST_DOTS // count)
    data = load(view, [*starts, samples, variables])
    orbits = shown(data).reshape(count, -1, 2)
    joined = resolved(orbits) & view.result.has("flow")

    if count == 1:
        draw_orbit(axes, orbits[0], joined[0])
        entries = swatches([mark for mark in data.marks if mark is not UNDEFINED or not data.good.any()])
    else:
        colours = distinct_colours(min(count, MOST_COLOURS), options.colours) / 255
        draw_orbits(axes, orbits, joined, colours, in_turn=options.colours is None)
        entries = named(view, starts, colours) if count <= MOST_NAMED else []
        # Samples are NaN in front where an orbit had too few, so only the last one tells of a failure.
        failures = {mark: int(mask[..., -1, 0].sum()) for mark, mask in data.marks.items()}
        tally = [f"{count:,} orbits", *(f"{number:,} {mark.label}" for mark, number in failures.items() if number)]
        view = view.noting(", ".join(tally))
    if options.limits != (None, None):
        axes.set_ylim(*options.limits)
    across, up = (variables.labels[index] for index in view.picks[variables])
    label(axes, view, across, up, options)
    add_legend(axes, [entries], given=options.clabel)


def with_fewer_orbits(view: View, most: int) -> View:
    """Thins the scan's axes alike. The shortest come first, and leave what they do not need to the others."""
    starts = sorted(view.free(Role.AXIS), key=lambda each: len(view.picks[each]))
    for done, axis in enumerate(starts):
        if math.prod(len(view.picks[each]) for each in starts[done:]) > most:
            view = view.thinned(axis, max(1, int(most ** (1 / (len(starts) - done)))))
        most //= len(view.picks[axis])
    return view


def resolved(orbits: Array) -> Array:
    """For each orbit, whether its samples are so close that straight lines between them follow it."""
    longest = np.fmax.reduce(np.abs(np.diff(orbits, axis=1)), axis=1, initial=0)
    extent = np.fmax.reduce(orbits, axis=1) - np.fmin.reduce(orbits, axis=1)
    return np.asarray(((longest > 0) & (longest < extent / 6)).all(axis=1))


def distinct(points: Array) -> tuple[Array, Array]:
    """A cycle's point is drawn once, however often it was visited."""
    x, y = points.reshape(-1, 2).T
    found = np.unique((x + 1j * y)[np.isfinite(x + y)])
    return found.real, found.imag


def draw_orbit(axes: Axes, orbit: Array, joined: bool) -> None:
    if joined:
        axes.plot(*orbit.T, color=INK, linewidth=0.4, rasterized=len(orbit) > MOST_POINTS)
    else:
        x, y = distinct(orbit)
        dots(axes, x, y, 4.0 if len(x) < 200 else 1.4)


def draw_orbits(axes: Axes, orbits: Array, joined: Array, colours: Array, in_turn: bool) -> None:
    """The orbits take the colours in turn, or else run through them once. Those of one colour are one artist."""
    numbers = np.arange(len(orbits))
    slots = numbers % len(colours) if in_turn else numbers * len(colours) // len(orbits)
    clouds = [distinct(orbits[(slots == slot) & ~joined]) for slot in range(len(colours))]
    total = sum(len(x) for x, _ in clouds)
    # Together the dots cover about a third of the panel, so that islands show between them.
    size = float(np.clip(math.sqrt(0.4 * math.prod(room_of(axes)) / max(1, total)), 0.4, 3.0))
    many = orbits[..., 0].size > MOST_POINTS
    for slot, (colour, (x, y)) in enumerate(zip(colours, clouds, strict=True)):
        if len(x):
            axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, rasterized=total > 2000)
        if len(lines := orbits[(slots == slot) & joined]):
            apart = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
            axes.plot(*apart.reshape(-1, 2).T, color=colour, linewidth=0.5, rasterized=many)


def named(view: View, starts: list[Dimension], colours: Array) -> list[Entry]:
    names = ([each.describe(int(index)) for index in view.picks[each]] for each in starts)
    return [
        (", ".join(parts), Line2D([], [], color=colour, linestyle="none", marker="o", markersize=4))
        for parts, colour in zip(product(*names), colours, strict=True)
    ]
