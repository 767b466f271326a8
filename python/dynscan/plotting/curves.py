"""Panels with the values on the vertical axis: curves and bifurcation diagrams."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..output.contents import Array
from .colours import distinct_colours
from .dimensions import Dimension, Role, indices
from .labels import quantity
from .legends import Entry, add_legend, swatches
from .maps import MOST_CELLS
from .marks import UNSTABLE, Data, Mark, load
from .options import Options
from .panel import INK, label, scale_axis
from .reading import read
from .results import Kind
from .scales import require_positive, zero_mark
from .times import times
from .view import View

MOST_POINTS = 20_000
MOST_DOTS = 2_000_000
MOST_CURVES = 12


def draw_curves(axes: Axes, view: View, across: Dimension, options: Options) -> None:
    """One curve for each variable or exponent. Whole numbers are dots, since nothing lies between them."""
    kind = view.result.kind
    series = next((each for each in view.free(Role.COMPONENT) if each is not across), None)
    if series and len(view.picks[series]) > MOST_CURVES:
        note = f"first {MOST_CURVES} of {len(view.picks[series])} {series.name}s"
        view = view.narrowed(series, view.picks[series][:MOST_CURVES]).noting(note)
    order = [across, series] if series else [across]
    view, x, data, title = load_curves(view, order)
    y = shown(data).reshape(len(x), -1)
    marks = {mark: mask.reshape(len(x), -1).max(axis=1) for mark, mask in data.marks.items()}
    if kind in (Kind.HISTOGRAM, Kind.LOGARITHMIC) and (y > 0).any():
        require_positive(options.limits)
        if kind is Kind.LOGARITHMIC and (y <= 0).any():
            marks[zero_mark(y, "#e8c547")] = (y <= 0).max(axis=1)
        y[y <= 0] = np.nan
        axes.set_yscale("log")
    errors = view.ancillary(Kind.ERROR)
    spread = np.broadcast_to(read(errors, order), data.values.shape).reshape(y.shape) if errors else None
    if errors:
        view = view.noting(f"band: {errors.result.title}")

    whole = data.values.dtype.kind != "f"
    joined = not whole and not view.result.has("jumps") and len(across.columns) < 2
    entries: list[Entry] = []
    for number, curve in enumerate(y.T):
        colour = distinct_colours(y.shape[1], options.colours)[number] / 255 if series else INK
        known = np.pad(np.isfinite(curve), 1)
        # A line does not show a point whose neighbours are both missing.
        dotted = known[1:-1] & ~(known[:-2] | known[2:]) if joined and len(x) > 50 else known[1:-1]
        (line,) = axes.plot(x, curve, color=colour, linewidth=0.8, linestyle="-" if joined else "none")
        if dotted.any():
            line.set(marker="o", markersize=3.5 if len(x) <= 50 else 1.8, markeredgewidth=0, markevery=dotted)
        if spread is not None:
            axes.fill_between(x, curve - spread[:, number], curve + spread[:, number], color=colour, alpha=0.25, lw=0)
        if series:
            index = int(view.picks[series][number])
            entries.append((series.labels[index] if series.labels else series.describe(index), line))
    if kind in (Kind.SIGNED, Kind.EXPONENTS):
        axes.axhline(0, color="#909090", linewidth=0.5, zorder=1)
    if kind is Kind.COUNTS and np.nanmax(y, initial=0) > 16 and not (y <= 0).any():
        axes.set_yscale("log", base=2)
        axes.yaxis.set_major_formatter("{x:g}")
    elif whole and axes.get_yscale() == "linear":
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    finish(axes, across, x, marks, options)
    label(axes, view, title, quantity(view), options)
    add_legend(axes, [entries + swatches(list(marks))], given=options.clabel)


def load_curves(view: View, order: list[Dimension]) -> tuple[View, Array, Data, str]:
    across = order[0]
    pick = view.picks[across]
    if across.role is Role.BIN and view.result.kind is Kind.HISTOGRAM:
        cells = min(len(pick), MOST_POINTS)
        if cells < len(pick):
            view = view.noting(f"mean of {len(pick) / cells:.3g} bins")
        x = across.at(pick[0] - 0.5 + (np.arange(cells) + 0.5) * len(pick) / cells)
        return view, x, load(view, order, {each: min(len(view.picks[each]), cells) for each in order}), across.title
    view = view.latest(across, MOST_POINTS) if across.role is Role.TIME else view.thinned(across, MOST_POINTS)
    data = load(view, order)
    if across.role is Role.TIME and (clock := times(view, across)) is not None:
        return view, clock, data, "time"
    return view, positions(view, across), data, across.title


def draw_bifurcations(axes: Axes, view: View, across: Dimension, samples: Dimension, options: Options) -> None:
    view = view.thinned(across, int(np.clip(MOST_DOTS // len(view.picks[samples]), MOST_CELLS, MOST_POINTS)))
    view = view.latest(samples, MOST_DOTS // len(view.picks[across]))
    data = load(view, [across, samples])
    x = positions(view, across)
    # A cycle's point is drawn once, however often it was visited, so that chaos can be given a lighter tone.
    y = np.sort(shown(data), axis=1)
    new = np.isfinite(y) & (np.diff(y, axis=1, prepend=np.nan) != 0)
    sparse = new.sum(axis=1, keepdims=True) <= 32
    for mask in (new & ~sparse, new & sparse):
        dots(axes, np.broadcast_to(x[:, None], y.shape)[mask], y[mask], 0.8 if len(x) > 200 else 3.0)
    # Samples are NaN in front where an orbit had too few, which is no failure of the point.
    marks = {mark: mask[:, -1] for mark, mask in data.marks.items() if mask[:, -1].any()}
    finish(axes, across, x, marks, options)
    label(axes, view, across.title, quantity(view), options)
    add_legend(axes, [swatches(list(marks))], given=options.clabel)


def positions(view: View, across: Dimension) -> Array:
    return across.at(indices(view.picks[across]))


def shown(data: Data) -> Array:
    """An unstable cycle's values are drawn, and its mark goes below them."""
    return np.where(data.good | data.marks.get(UNSTABLE, False), data.values, np.nan).astype(float)


def dots(axes: Axes, x: Array, y: Array, size: float) -> None:
    crowding = max(1.0, len(x) / 40_000)
    axes.plot(
        x,
        y,
        linestyle="none",
        marker="o",
        markersize=size if crowding == 1 else min(size, 0.7),
        markeredgewidth=0,
        color=INK,
        alpha=max(0.05, crowding**-0.9),
        rasterized=len(x) > 2000,
    )


def finish(axes: Axes, across: Dimension, x: Array, marks: dict[Mark, Array], options: Options) -> None:
    """Sets the limits, and shows the marked points as a strip along the bottom."""
    # The strip's cells reach halfway to their neighbours.
    edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    if marks:
        axes.set_ymargin(0.09)
    for mark, mask in marks.items():
        change = np.diff(mask.astype(np.int8), prepend=0, append=0)
        runs = [(start, stop - start) for start, stop in zip(edges[change > 0], edges[change < 0], strict=True)]
        axes.broken_barh(
            [run for run in runs if np.isfinite(run).all()],
            (0.008, 0.03),
            transform=axes.get_xaxis_transform(),
            facecolor=mark.colour,
            edgecolor=INK if mark.colour == "#ffffff" else mark.colour,
            linewidth=0.4,
            gid=mark.label,
        )
    low, high = np.nanmin(x), np.nanmax(x)
    if len(x) <= 50:  # Leaves room for the dots at the ends.
        pad = (high / low) ** 0.03 if across.log else 0.03 * (high - low)
        low, high = (low / pad, high * pad) if across.log else (low - pad, high + pad)
    scale_axis(axes, "x", across, low, high)
    if options.limits != (None, None):
        axes.set_ylim(*options.limits)
