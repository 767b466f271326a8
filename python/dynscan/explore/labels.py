"""Gives an attractor one number in all tiles. Each tile is a scan of its own, whose labels begin at 0."""

import threading
from collections import OrderedDict
from collections.abc import Mapping

import numpy as np

from ..output.contents import Array

TABLE = ("attractors_kind", "attractors_period", "attractors_min", "attractors_max")
APERIODIC = 2
MOST_KNOWN = 1024
MOST_SETTINGS = 64


class Labels:
    def __init__(self, reach: float, circles: Array):
        """`reach` is the size of typical starts. `circles` has each variable's period, or infinity."""
        self._reach, self._circles = reach, circles
        self._known: OrderedDict[str, list[tuple[int, int, Array]]] = OrderedDict()
        self._lock = threading.Lock()

    def renumbered(self, values: Array, table: Mapping[str, Array], settings: str) -> Array:
        kinds, periods, lows, highs = (table[name] for name in TABLE)
        numbers: list[int] = []
        with self._lock:
            known = self._known[settings] = self._known.pop(settings, [])
            if len(self._known) > MOST_SETTINGS:
                self._known.popitem(last=False)
            for row in range(np.count_nonzero(kinds)):
                extent = np.array([lows[row], highs[row]], float)
                distance, number = min(
                    (
                        (self._distance(extent, other, kind), number)
                        for number, (kind, period, other) in enumerate(known)
                        if (kind, period) == (kinds[row], periods[row]) and number not in numbers
                    ),
                    default=(np.inf, 0),
                )
                if not distance <= 1:
                    number = len(known)
                    known += [(kinds[row], periods[row], extent)] * (number < MOST_KNOWN)
                numbers.append(number)
        return np.where(values >= 0, np.array([*numbers, 0])[np.clip(values, 0, len(numbers))], values)

    def _distance(self, extent: Array, other: Array, kind: int) -> float:
        """1 is as far apart as two sightings of one attractor may be."""
        gaps, sizes = np.abs(extent - other), np.abs(extent).max(axis=0)
        slack = (0.15 if kind == APERIODIC else 0.01) * (extent[1] - extent[0]) + 1e-3 * sizes + 1e-4 * self._reach
        return float((np.minimum(gaps, np.abs(self._circles - gaps)) / slack).max())
