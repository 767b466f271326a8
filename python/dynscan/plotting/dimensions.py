"""A dimension of a result: what it stands for, and its coordinates."""

from collections.abc import Sequence
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from ..errors import ConfigError
from ..output.contents import Array, Variable, as_text
from ..output.formula import MOST_STORED, Formula

# Indices along a dimension. A range stays a range, because an axis can have 10^10 points.
Pick = range | Array


class Role(Enum):
    """The values of a scale's attribute `role`."""

    AXIS = "axis"
    SITE = "site"
    BIN = "bin"
    TIME = "time"
    COMPONENT = "component"  # Variables and exponents, which get a curve or a panel each.
    INDEX = "index"


def indices(pick: Pick) -> Array:
    return np.arange(pick.start, pick.stop, pick.step) if isinstance(pick, range) else pick


class Dimension:
    def __init__(
        self,
        name: str,
        size: int,
        role: Role,
        scale: Variable | None,
        columns: dict[str, Variable],
        shown: Sequence[str] = (),
    ):
        self.name = name
        self.size = size
        self.role = role
        self.columns = columns  # Of a table or a sample.
        self.shown = list(shown or columns)  # One of them is its coordinate, and two span its plane.
        self.is_scattered = bool(shown) and len(columns) > 1
        self.rows = Dimension(name, size, role, scale, {}) if columns else self  # With row numbers as coordinates.
        self.title = name.removesuffix("_bin") if role is Role.BIN else f"{name} (row)" if columns else name
        # Whether the output has more points along it, of which a Dataset's user has selected this one.
        self.selected = scale is not None and bool(scale.attributes.get("selected"))
        self.labels: list[str] = []
        self.listed: Array | None = None  # Coordinates that follow no formula.
        self.counts = True  # Whether the coordinates are whole numbers that count something.
        self._formula = Formula(0.0, 1.0, 1, size)
        if len(self.shown) == 1 and size <= MOST_STORED:
            self.title, scale = self.shown[0], columns[self.shown[0]]
        if scale is not None and scale.values.dtype.kind in "OSU":
            self.labels = [as_text(label) for label in scale.read()]
        elif scale is not None:
            self._read_coordinates(scale)
        if role is Role.BIN and self.listed is not None and size > 1:
            self.role = Role.INDEX  # Bins that were picked here and there cannot be gathered into cells.

    def _read_coordinates(self, scale: Variable) -> None:
        """A Dataset keeps a range's attributes when it is cut down, so they count only if the values bear them out."""
        stated = Formula.of(scale.attributes, self.size) if "from" in scale.attributes else None
        log = stated is not None and stated.log
        first, last = (float(scale.values[(slice(end, end + 1),)][0]) for end in (0, self.size - 1))
        between_ends = Formula(first, last, max(1, self.size - 1), self.size, log)
        self.counts = scale.values.dtype.kind in "iu"
        if self.size > MOST_STORED:
            if stated:
                self._formula = scale.values if isinstance(scale.values, Formula) else between_ends
            self.counts = not stated
        else:
            values = scale.read().astype(float)
            if stated and follows(values, stated):
                self._formula = stated
            elif not stated and np.array_equal(values, np.arange(self.size)):
                self.counts = True
            elif (stated or self.role is not Role.AXIS) and first != last and follows(values, between_ends):
                self._formula = between_ends
            else:
                self.listed = values
        if self.repeats:  # Repeats of one value can only be told apart by their index.
            self.listed = np.broadcast_to(first, self.size)

    @property
    def mesh_coordinates(self) -> dict[str, Variable]:
        """Where its points lie, by x, y and z, if they are the nodes of a mesh."""
        return {axis: self.columns[f"mesh_{axis}"] for axis in "xyz" if f"mesh_{axis}" in self.columns}

    @property
    def is_mesh(self) -> bool:
        return {"x", "y"} <= set(self.mesh_coordinates)

    @property
    def repeats(self) -> bool:
        return self._formula.start == self._formula.end

    @property
    def log(self) -> bool:
        return self._formula.log or (self.title in self.columns and self.columns[self.title].text("spacing") == "log")

    def at(self, index: ArrayLike) -> Array:
        """The coordinates of indices, which may be fractions unless the dimension is listed."""
        return self._formula.at(index) if self.listed is None else np.asarray(self.listed[np.asarray(index)])

    def everything(self) -> Pick:
        return range(self.size) if self.listed is None or self.repeats else np.argsort(self.listed, kind="stable")

    def between(self, low: float, high: float) -> Pick:
        # A bound typed as 0.3 means to include the point that was computed as 0.30000000000000004.
        slack = 1e-14 * max((abs(end) for end in (low, high) if np.isfinite(end)), default=0)
        low, high = low - slack, high + slack
        if self.repeats:
            return range(self.size if low <= self._formula.start <= high else 0)
        if self.listed is not None:
            order = indices(self.everything())
            return order[(self.listed[order] >= low) & (self.listed[order] <= high)]
        return range(*self._formula.between(low, high, range(self.size)))

    def nearest(self, value: float) -> int:
        if self.repeats:
            around = np.arange(1)
        elif self.listed is not None:
            around = np.arange(self.size)
        else:
            after = self._formula.between(value, value, range(self.size))[0]
            around = np.clip([after - 1, after], 0, self.size - 1)
        if not self._covers(value):
            raise ConfigError(f"{self.name} = {value:g} is outside the scan, where {self.extent()}")
        return int(around[np.argmin(np.abs(self.at(around) - value))])

    def extent(self) -> str:
        low, high = self._ends()
        return f"{self.name} runs from {low:g} to {high:g}"

    def describe(self, index: int) -> str:
        """Names a point with enough digits to tell it from its neighbours."""
        if self.labels:
            return f"{self.name} {self.labels[index]}"
        if self.columns:
            row = (slice(index, index + 1),)
            cells = ", ".join(f"{name} = {column.values[row][0]:.10g}" for name, column in self.columns.items())
            return f"{cells} (row {self.rows.at(index):.0f})"
        if self.counts:
            return f"{self.name} {'' if self.role in (Role.COMPONENT, Role.TIME) else '= '}{self.at(index):.0f}"
        value = float(self.at(index))
        gaps = np.abs(self.at(np.clip([index - 1, index + 1], 0, self.size - 1)) - value)
        gap = gaps[gaps > 0].min(initial=np.inf)
        if abs(value) < 1e-9 * gap < np.inf and self.listed is None:
            value = 0.0
        digits = next((n for n in range(6, 17) if abs(float(f"{value:.{n}g}") - value) < gap / 100), 17)
        return f"{self.title} = {value:.{digits}g}"

    def _ends(self) -> tuple[float, float]:
        values = self.at([0, self.size - 1]) if self.listed is None or self.repeats else self.listed
        return float(values.min()), float(values.max())

    def _covers(self, value: float) -> bool:
        low, high = self._ends()
        if not self.counts and self.listed is None:
            # The `to` of a half-open range is fair to ask for.
            ends = (low, high, self._formula.start, self._formula.end)
            low, high = min(ends), max(ends)
        slack = 1e-5 * max(abs(low), abs(high)) if low == high else 1e-5 * (high - low)
        return (low * (1 - 1e-5) if self.log and low > 0 else low - slack) <= value <= high + slack


def follows(values: Array, formula: Formula) -> bool:
    """Whether the values are the formula's, but for rounding."""
    with np.errstate(all="ignore"):
        expected = formula[(slice(None),)]
        step = np.abs(np.diff(formula.at([0, 1])))
        return bool(np.all(np.abs(values - expected) <= 1e-6 * step + 1e-14 * np.abs(expected)))


def evenly_spaced(values: Array) -> bool:
    steps = np.diff(values)
    return len(steps) > 0 and bool(steps[0] != 0) and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
