"""A dimension of a result: what it stands for, and its coordinates."""

from bisect import bisect_left, bisect_right
from enum import Enum, auto
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import BadInput

Array = NDArray[Any]
# Indices along a dimension. A range stays a range, because an axis can have 10^10 points.
Pick = range | Array

MOST_STORED = 10**7


class Role(Enum):
    SCAN = auto()
    SITE = auto()
    BIN = auto()
    TIME = auto()
    WAVENUMBER = auto()
    COMPONENT = auto()  # Variables and exponents, which get a curve or a panel each.
    OTHER = auto()


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def attribute(holder: h5py.HLObject, name: str) -> str:
    return as_text(holder.attrs.get(name, ""))


def indices(pick: Pick) -> Array:
    return np.arange(pick.start, pick.stop, pick.step) if isinstance(pick, range) else pick


class Dimension:
    def __init__(self, name: str, size: int, role: Role, scale: h5py.Dataset | None, columns: list[h5py.Dataset]):
        self.name = name
        self.size = size
        self.role = role
        self.columns = columns  # Of a table.
        self.title = name.removesuffix("_bin") if role is Role.BIN else f"{name} (row)" if columns else name
        self.log = False
        self.labels: list[str] = []
        self.listed: Array | None = None  # Coordinates that follow no formula.
        self._from, self._to, self._intervals, self._offset = 0.0, 1.0, 1, 0.0
        self.counts = True  # Whether the coordinates are just the indices.
        if len(columns) == 1 and size <= MOST_STORED:
            scale, self.title = columns[0], columns[0].name[1:]
        if scale is not None:
            self._read_coordinates(scale)

    def _read_coordinates(self, scale: h5py.Dataset) -> None:
        if scale.dtype.kind in "OS":
            self.labels = [as_text(label) for label in scale[...]]
        elif "from" in scale.attrs and (self.role is Role.BIN or "intervals" in scale.attrs):
            self._from, self._to = float(scale.attrs["from"]), float(scale.attrs["to"])
            self._intervals = max(1, int(scale.attrs.get("intervals", self.size)))
            self._offset = 0.5 if self.role is Role.BIN else 0.0
            self.log = attribute(scale, "spacing") == "log"
            self.counts = False
            if self._from == self._to:  # Repeats of one value can only be told apart by their index.
                self.listed = np.broadcast_to(self._from, self.size)
        elif self.size <= MOST_STORED:
            values = scale[...].astype(float)
            self.counts = np.array_equal(values, np.arange(self.size))
            if self.role is not Role.SCAN and evenly_spaced(values):
                self._from, self._to, self._intervals = values[0], values[-1], self.size - 1
            elif not self.counts:
                self.listed = values

    @property
    def repeats(self) -> bool:
        return self._from == self._to

    def at(self, index: ArrayLike) -> Array:
        """The coordinates of indices, which may be fractions unless the dimension is listed."""
        if self.listed is not None:
            return np.asarray(self.listed[np.asarray(index)])
        steps = np.asarray(index, dtype=float) + self._offset
        if self.log:
            return np.asarray(self._from * (self._to / self._from) ** (steps / self._intervals))
        return np.asarray(self._from + (self._to - self._from) * steps / self._intervals)

    def everything(self) -> Pick:
        return range(self.size) if self.listed is None or self.repeats else np.argsort(self.listed, kind="stable")

    def between(self, low: float, high: float) -> Pick:
        # A bound typed as 0.3 means to include the point that was computed as 0.30000000000000004.
        slack = 1e-14 * max((abs(end) for end in (low, high) if np.isfinite(end)), default=0)
        low, high = low - slack, high + slack
        if self.repeats:
            return range(self.size if low <= self._from <= high else 0)
        if self.listed is not None:
            order = indices(self.everything())
            return order[(self.listed[order] >= low) & (self.listed[order] <= high)]
        return range(*self._bracket(low, high))

    def nearest(self, value: float) -> int:
        if self.repeats:
            around = np.arange(1)
        elif self.listed is not None:
            around = np.arange(self.size)
        else:
            after = self._bracket(value, value)[0]
            around = np.clip([after - 1, after], 0, self.size - 1)
        if not self._covers(value):
            raise BadInput(f"{self.name} = {value:g} is outside the scan, where {self.extent()}")
        return int(around[np.argmin(np.abs(self.at(around) - value))])

    def extent(self) -> str:
        low, high = self._ends()
        return f"{self.name} runs from {low:g} to {high:g}"

    def describe(self, index: int) -> str:
        """Names a point with enough digits to tell it from its neighbours."""
        if self.labels:
            return f"{self.name} {self.labels[index]}"
        if self.columns:
            cells = ", ".join(f"{column.name[1:]} = {column[index]:.10g}" for column in self.columns)
            return f"{cells} (row {index})"
        if self.counts:
            return f"{self.name} {index}" if self.role in (Role.COMPONENT, Role.TIME) else f"{self.name} = {index}"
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
            low, high = min(low, self._from, self._to), max(high, self._from, self._to)
        slack = 1e-5 * max(abs(low), abs(high)) if low == high else 1e-5 * (high - low)
        return (low * (1 - 1e-5) if self.log and low > 0 else low - slack) <= value <= high + slack

    def _bracket(self, low: float, high: float) -> tuple[int, int]:
        sign = 1 if self._to > self._from else -1
        low, high = sorted((sign * low, sign * high))

        def key(index: int) -> float:
            return sign * float(self.at(index))

        return bisect_left(range(self.size), low, key=key), bisect_right(range(self.size), high, key=key)


def evenly_spaced(values: Array) -> bool:
    steps = np.diff(values)
    return len(steps) > 0 and bool(steps[0] != 0) and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
