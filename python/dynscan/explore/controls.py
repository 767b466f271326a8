"""The parameters and starts that a page can put on an axis or a slider."""

import re
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..model import Model, Tree, constant
from ..output.contents import Array, Variable
from ..output.formula import Formula

MOST_CONTROLS = 64
MOST_LISTED = 4096  # A longer list of values gets a plain slider.


class Points:
    """The points of one of the scan's own axes."""

    def __init__(self, scale: Variable):
        self.size = scale.values.shape[0]
        self.formula = Formula.of(scale.attributes, self.size) if "from" in scale.attributes else None
        self.listed = np.empty(0) if self.formula else scale.read()
        ends = self.formula.at([0, self.size - 1]) if self.formula else self.listed
        self.low, self.high = float(ends.min()), float(ends.max())

    def at(self, index: Array) -> Array:
        return self.formula.at(index) if self.formula else np.asarray(self.listed[index])

    def nearest(self, values: Array) -> Array:
        """Indices, with -1 for a value that lies over half a step beyond an end."""
        if self.low == self.high:
            return np.where(values == self.low, 0, -1)
        with np.errstate(all="ignore"):
            if formula := self.formula:
                start, end = formula.start, formula.end
                share = (
                    np.log(values / start) / np.log(end / start) if formula.log else (values - start) / (end - start)
                )
                places = np.rint(share * formula.intervals)
                return np.where((places >= 0) & (places < self.size), places, -1).astype(np.int64)
        order = np.argsort(self.listed)
        known = self.listed[order]
        edges = np.concatenate(
            [[1.5 * known[0] - known[1] / 2], (known[1:] + known[:-1]) / 2, [1.5 * known[-1] - known[-2] / 2]]
        )
        return np.asarray(np.concatenate([[-1], order, [-1]])[np.searchsorted(edges, values)])


@dataclass(frozen=True)
class Control:
    name: str
    is_start: bool
    text: str  # What the config says, such as 8/3 or 2*a.
    value: float | None  # None if that depends on something else.
    low: float
    high: float
    log: bool = False
    points: Points | None = None

    def for_page(self) -> dict[str, Any]:
        told = asdict(self) | {"points": self.points and self.points.size}
        if self.points and self.points.formula is None:
            told |= {"listed": np.sort(self.points.listed).tolist()} if self.points.size <= MOST_LISTED else {}
        return told


def value_among(text: object, others: Tree) -> float | None:
    """That of an expression such as 2*a, if the names in it stand for plain numbers."""
    if not isinstance(text, str):
        return None
    return constant(re.sub(r"\w+", lambda word: f"({others[word[0]]})" if word[0] in others else word[0], text))


def controls_of(model: Model) -> dict[str, Control]:
    """Those that the scan varies come first, in its order."""
    texts = model.parameters | model.variables
    found: dict[str, Control] = {}

    def add(name: str, value: float | None, low: float, high: float, points: Points | None = None) -> None:
        if low == high:
            low, high = sorted((0.0, 2 * low)) if low else (-1.0, 1.0)
        log = bool(points and points.formula and points.formula.log and low > 0)
        text = texts.get(name, "")
        found[name] = Control(
            name, name in model.variables, text if isinstance(text, str) else "an array", value, low, high, log, points
        )

    for axis, stated in model.axes.items():
        scale = model.described.scales.get(axis)
        if scale is None or "realisations" in stated:
            continue
        for name, column in model.columns_of(axis).items():
            add(name, float(column[0]), float(column.min()), float(column.max()))
        if not model.columns_of(axis):
            points, own = Points(scale), constant(texts.get(axis))
            index = max(points.nearest(np.array([np.nan if own is None else own])).tolist()[0], -1)
            value = float(points.at(np.array(points.size // 2 if index < 0 else index)))
            add(axis, own if index >= 0 and model.output is None else value, points.low, points.high, points)
    for name, text in texts.items():
        if name not in found and len(found) < MOST_CONTROLS:
            own = constant(text)
            # One that follows other parameters has no value of its own, but its range should suit theirs.
            usual = own if own is not None else value_among(text, texts)
            add(name, own, usual or 0.0, usual or 0.0)
    return found
