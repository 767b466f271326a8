"""Points that have no ordinary value, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .dimensions import Array, Dimension
from .output import MARKERS
from .reading import read, read_counts
from .view import View


@dataclass(frozen=True)
class Mark:
    label: str
    colour: str


NOT_COMPUTED = Mark("not computed", "#c4c4c4")
DIVERGED = Mark("diverged", "#ffffff")
GAVE_UP = Mark("gave up", "#ff00ff")
UNSTABLE = Mark("unstable cycle", "#00ff00")
NO_CROSSING = Mark("no crossing", "#d9c3a0")
UNDEFINED = Mark("undefined", "#787878")
NEVER = Mark("never", "#787878")
NO_PERIOD = Mark("no period found", "#262626")
FEW_CROSSINGS = Mark("too few crossings", "#787878")
NOT_SETTLED = Mark("not settled", "#262626")
OVER_CAP = Mark("past the cap", "#787878")
NO_SYMBOLS = Mark("no symbols", "#787878")
MINUS_INFINITY = Mark("−∞", "#00ffff")
PLUS_INFINITY = Mark("+∞", "#ff9ec8")

BY_STATUS = {2: DIVERGED, 3: GAVE_UP, 4: UNSTABLE, 5: NO_CROSSING}
SENTINELS = {
    "period": {0: NO_PERIOD, -1: DIVERGED, -2: FEW_CROSSINGS},
    "bandcount": {-1: DIVERGED},
    "attractor": {-1: DIVERGED, -2: NOT_SETTLED, -3: OVER_CAP},
    "attractor_count": {-1: DIVERGED},
}


@dataclass(frozen=True)
class Data:
    values: Array
    marks: dict[Mark, Array]  # Masks that do not overlap, none of them empty.
    good: Array


def load(view: View, order: Sequence[Dimension], cells: dict[Dimension, int] | None = None) -> Data:
    """Reads a view with one axis for each of `order`; a histogram is gathered into `cells`."""
    # Markers first: a running scan writes them last, so what they vouch for is then on the disk.
    markers = {marker.name: read(view.of(marker), order) for marker in view.output.markers(view.result)}
    values = read(view, order) if cells is None else read_counts(view, cells)
    name = view.result.name
    status = markers.get("status", np.array(1))

    gaps = own_gaps(view, values)
    missing = np.zeros(values.shape, bool)
    for mark, mask in gaps:
        if mark not in (NO_PERIOD, MINUS_INFINITY, PLUS_INFINITY):
            missing |= mask
    causes = [(NOT_COMPUTED, marker == 0) for marker in markers.values()]
    for code, mark in BY_STATUS.items():
        # Some results outlive their orbit's failure, such as an escape time, or the exponents of a flow at rest.
        outlives = name in ("first_time", "multiplier") or mark in (GAVE_UP, NO_CROSSING)
        causes.append((mark, (status == code) & (missing if outlives and name not in MARKERS else True)))

    good = np.ones(values.shape, bool)
    marks: dict[Mark, Array] = {}
    for mark, mask in causes + gaps:
        if (hit := good & mask).any():
            marks[mark] = marks.get(mark, False) | hit
            good &= ~hit
    return Data(values, marks, np.asarray(good))


def own_gaps(view: View, values: Array) -> list[tuple[Mark, Array]]:
    name = view.result.name
    if view.result.dataset.dtype.kind == "S":
        return [(NO_SYMBOLS, values == 0)]
    if values.dtype.kind == "f":
        nan = NEVER if name == "first_time" else UNDEFINED
        return [(nan, np.isnan(values)), (MINUS_INFINITY, values == -np.inf), (PLUS_INFINITY, values == np.inf)]
    return [(mark, values == value) for value, mark in SENTINELS.get(name, {}).items()]
