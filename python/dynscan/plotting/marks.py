"""Points that have no ordinary value, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from ..output.contents import Array
from .dimensions import Dimension
from .reading import read, read_counts
from .results import Kind, Result
from .view import View


@dataclass(frozen=True)
class Mark:
    label: str
    colour: str


DARK, GREY = "#262626", "#787878"
NOT_COMPUTED = Mark("not computed", "#c4c4c4")
DIVERGED = Mark("diverged", "#ffffff")
GAVE_UP = Mark("gave up", "#ff00ff")
UNSTABLE = Mark("unstable cycle", "#00ff00")
NO_CROSSING = Mark("no crossing", "#d9c3a0")
LEFT_DATA = Mark("left data", "#a8c8c0")
INFERRED = Mark("inferred", "#dcdce6")
UNDEFINED = Mark("undefined", GREY)
NO_SYMBOLS = Mark("no symbols", GREY)
MINUS_INFINITY = Mark("−∞", "#00ffff")
PLUS_INFINITY = Mark("+∞", "#ff9ec8")

# What became of an orbit has the same colour in every picture.
FATES = {mark.label: mark for mark in (NOT_COMPUTED, DIVERGED, GAVE_UP, UNSTABLE, NO_CROSSING, LEFT_DATA, INFERRED)}
# Codes with any other meaning take these colours in turn.
COLOURS_OF_CODES = (DARK, GREY, "#4a3a2a", "#5a6e82", "#9a9a6a")
COLOURS_OF_STATUSES = ("#6b2f5f", "#7f9fd0", "#2f4f2f")


@dataclass(frozen=True)
class Data:
    values: Array
    marks: dict[Mark, Array]  # Masks that do not overlap, none of them empty.
    good: Array


def load(view: View, order: Sequence[Dimension], cells: dict[Dimension, int] | None = None) -> Data:
    """Reads a view with one axis for each of `order`; a histogram is gathered into `cells`."""
    # Markers first: a running scan writes them last, so what they vouch for is then on the disk.
    markers = {marker: read(view.of(marker), order) for marker in view.output.markers(view.result)}
    values = read(view, order) if cells is None else read_counts(view, cells)
    result = view.result

    gaps: list[tuple[Mark, Array]] = []
    if values.dtype.kind == "f":
        meaning = result.variable.text("nan_meaning").replace("_", " ")
        gaps.append((Mark(meaning, GREY) if meaning else UNDEFINED, np.isnan(values)))
        if result.stored_type.kind in "iu" and cells is None:
            values = as_integers(values)
    elif result.words:
        gaps.append((NO_SYMBOLS, values == 0))
    codes = marks_of_codes(result, COLOURS_OF_CODES)
    gaps += [(mark, values == code) for code, mark in codes.items() if code < 0]
    # The gaps so far are failures, which a status may explain. Those that follow are answers.
    failed = np.logical_or.reduce([np.zeros(values.shape, bool), *(mask for _, mask in gaps)])
    gaps += [
        (mark, values == code)
        for code, mark in codes.items()
        if code >= 0 and (result.kind is not Kind.FLAGS or mark.label in FATES)
    ]
    if values.dtype.kind == "f":
        gaps += [(MINUS_INFINITY, values == -np.inf), (PLUS_INFINITY, values == np.inf)]

    causes = [(NOT_COMPUTED, status == 0) for status in markers.values()]
    for marker, status in markers.items():
        for code, mark in marks_of_codes(marker, COLOURS_OF_STATUSES, skipped=1).items():
            # An early end and an unstable cycle void a value, unless it is one like an escape time. Other statuses
            # leave it standing, such as the exponents of a flow that came to rest before it crossed its section.
            voids = mark in (DIVERGED, LEFT_DATA, UNSTABLE) and not result.has("survives")
            if mark is not INFERRED:
                causes.append((mark, (status == code) & (True if voids else failed)))
            elif not result.has("filled") and result.kind is not Kind.FLAGS:
                causes.append((mark, status == code))
            elif result.words and (fates := [each for each, mask in causes if (mask & failed).any()]):
                # An empty word does not tell why it is empty, but the computed points around it do.
                causes.append((fates[0], (status == code) & failed))

    good = np.ones(values.shape, bool)
    marks: dict[Mark, Array] = {}
    for mark, mask in causes + gaps:
        if (hit := good & mask).any():
            marks[mark] = marks.get(mark, False) | hit
            good &= ~hit
    return Data(values, marks, np.asarray(good))


def marks_of_codes(result: Result, colours: Sequence[str], skipped: int | None = None) -> dict[int, Mark]:
    spare = cycle(colours)
    return {
        code: FATES.get(meaning) or Mark(meaning, next(spare))
        for code, meaning in result.flags.items()
        if code != skipped
    }


def as_integers(values: Array) -> Array:
    """Undoes the change of type that NaNs brought about, unless arithmetic has made fractions of the values."""
    known = np.where(np.isnan(values), 0, values)
    return known.astype(np.int64) if np.all((known == known.round()) & (np.abs(known) < 2**63)) else values
