"""Checks that a baseline's answer agrees with dynscan's. Both come as arrays of the same shape."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Verdict:
    agrees: bool
    figure: str


class Check(Protocol):
    @property
    def rule(self) -> str: ...

    def __call__(self, ours: Array, theirs: Array) -> Verdict: ...


def share_verdict(matches: Array, least: float) -> Verdict:
    share = float(np.mean(matches))
    return Verdict(share >= least, "100%" if share == 1 else f"{min(share, 0.9999):.2%}")


@dataclass(frozen=True)
class Equal:
    share: float = 0.999

    @property
    def rule(self) -> str:
        return f"equal at ≥ {100 * self.share:g}%"

    def __call__(self, ours: Array, theirs: Array) -> Verdict:
        return share_verdict(ours == theirs, self.share)


@dataclass(frozen=True)
class Close:
    """All values of a point, which lie along the last axis, are within a tolerance or are NaN on both sides."""

    single: float
    double: float
    share: float = 1

    @property
    def rule(self) -> str:
        limits = f"{self.single:g}" if self.single == self.double else f"{self.single:g} / {self.double:g}"
        return f"within {limits}" + (f" at ≥ {100 * self.share:g}%" if self.share < 1 else "")

    def __call__(self, ours: Array, theirs: Array) -> Verdict:
        tolerance = self.single if ours.dtype == np.float32 else self.double
        close = np.isclose(ours, theirs, rtol=0, atol=tolerance, equal_nan=True)
        return share_verdict(np.asarray(close.all(axis=-1)), self.share)


@dataclass(frozen=True)
class SameExponents:
    """Chaotic orbits part ways, so exponents agree only to their sampling error, and not where attractors coexist."""

    tolerance: float
    relative: float = 0.02
    share: float = 0.9
    # Nearby orbits in single precision cannot resolve a direction that contracts by orders of magnitude in a round.
    resolved_in_single: int | None = None

    @property
    def rule(self) -> str:
        rule = f"within {self.tolerance:g} + {self.relative:.0%} at ≥ {self.share:.0%}"
        return rule + (f", in single only the largest {self.resolved_in_single}" if self.resolved_in_single else "")

    def __call__(self, ours: Array, theirs: Array) -> Verdict:
        count = self.resolved_in_single if ours.dtype == np.float32 else None
        # Orbits that diverge on both sides would pad the share.
        counted = ~(np.isnan(ours[..., 0]) & np.isnan(theirs[..., 0]))
        descending = -np.sort(-theirs[counted], axis=-1)
        close = np.isclose(descending, ours[counted], rtol=self.relative, atol=self.tolerance)
        return share_verdict(np.asarray(close[:, :count].all(axis=-1)), self.share)


@dataclass(frozen=True)
class SameMeans:
    """The two sides draw other random numbers, so only the means over each point of the first axis can agree."""

    errors: float = 4.5

    @property
    def rule(self) -> str:
        return f"means within {self.errors:g} standard errors"

    def __call__(self, ours: Array, theirs: Array) -> Verdict:
        difference = (ours.astype(np.float64) - theirs).reshape(len(ours), -1)
        error = difference.std(axis=1) / np.sqrt(difference.shape[1])
        worst = float(np.max(np.abs(difference.mean(axis=1)) / error))
        return Verdict(worst <= self.errors, f"{worst:.1f} standard errors")


@dataclass(frozen=True)
class SameDensity:
    """The share of the counts that would have to move, after bins are merged to lessen the sampling noise."""

    merged: tuple[int, ...]  # How many neighbouring bins become one, along each axis of the grid.
    distance: float = 0.02

    @property
    def rule(self) -> str:
        return f"total variation ≤ {self.distance:g} over blocks of {'×'.join(map(str, self.merged))} bins"

    def __call__(self, ours: Array, theirs: Array) -> Verdict:
        difference = ours.astype(np.int64) - theirs.astype(np.int64)
        for axis, size in enumerate(self.merged, start=ours.ndim - len(self.merged)):
            difference = np.add.reduceat(difference, np.arange(0, difference.shape[axis], size), axis=axis)
        distance = float(np.abs(difference).sum() / (2 * ours.sum()))
        return Verdict(distance <= self.distance, f"{distance:.1g}")
