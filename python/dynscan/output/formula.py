"""Evenly or geometrically spaced coordinates, computed when they are needed, since an axis can have 10^10 points."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An output stores the values of a range up to this length.
MOST_STORED = 10**7


@dataclass(frozen=True)
class Formula:
    start: float
    end: float
    intervals: int
    size: int
    log: bool = False
    offset: float = 0.0  # In intervals. Bins lie halfway between their edges.

    @classmethod
    def of(cls, attributes: Mapping[str, Any], size: int) -> "Formula":
        """From the attributes of a range's scale, or of a scale of bins, which has no `intervals`."""
        intervals, offset = (attributes["intervals"], 0.0) if "intervals" in attributes else (size, 0.5)
        log = attributes.get("spacing") in ("log", b"log")
        return cls(float(attributes["from"]), float(attributes["to"]), max(1, int(intervals)), size, log, offset)

    def at(self, index: ArrayLike) -> NDArray[np.float64]:
        """The coordinates of indices, which may be fractions."""
        steps = np.asarray(index, dtype=float) + self.offset
        if self.log:
            values = self.start * (self.end / self.start) ** (steps / self.intervals)
        else:
            values = self.start + (self.end - self.start) * steps / self.intervals
        return np.where(steps == self.intervals, self.end, values)

    def between(self, low: float, high: float, among: range) -> tuple[int, int]:
        """The first and the end position in `among` of the indices whose coordinates are from `low` to `high`."""
        sign = 1 if (self.end > self.start) == (among.step > 0) else -1
        low, high = sorted((sign * low, sign * high))

        def key(index: int) -> float:
            return sign * float(self.at(index))

        return bisect_left(among, low, key=key), bisect_right(among, high, key=key)

    # The rest lets a formula stand in for the stored values.
    @property
    def shape(self) -> tuple[int]:
        return (self.size,)

    @property
    def dtype(self) -> np.dtype[np.float64]:
        return np.dtype(np.float64)

    def __getitem__(self, key: tuple[slice, ...]) -> NDArray[np.float64]:
        return self.at(np.arange(*key[0].indices(self.size)))
