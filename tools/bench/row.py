"""What describes a row of the benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .agreement import Array, Check

PRECISIONS = ("single", "double")


def rk4(slope: int, dimension: int) -> int:
    """Operations in a step, from those in one evaluation of the equations."""
    return 4 * slope + 7 * dimension


@dataclass(frozen=True)
class Orbit:
    """Given to dynscan and to the baselines alike, so that they do the same work whatever the config says."""

    steps: int
    transient: int = 0
    dt: float | None = None  # A flow's step. With adaptive steps, steps × dt is only the length of the orbit.
    method: str = "rk4"
    adaptive: bool = False
    tolerance: float = 0  # That of adaptive steps, or of a period.
    bound: float = 1e10

    def settings(self) -> list[str]:
        if self.dt is None:
            period = [f"analysis.period.tolerance={self.tolerance}", "analysis.period.refine=false"]
            orbit = f"orbit={{steps: {self.steps}, transient: {self.transient}, bound: {self.bound}}}"
            return [orbit, *(period if self.tolerance else [])]
        times = f"time: {self.steps * self.dt}, transient: {self.transient * self.dt}"
        control = f"rtol: {self.tolerance}, atol: {self.tolerance}" if self.adaptive else f"dt: {self.dt}"
        return [f"orbit={{{times}, method: {self.method}, {control}, bound: {self.bound}}}"]


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    config: str  # The name of a file in scans/ or in the project's configs/.
    points: dict[str, int]  # For each axis, in the config's order.
    cpu_points: tuple[int, ...] | None  # About a second of the plain loop. None leaves the row out on the CPU.
    orbit: Orbit
    results: tuple[str, ...]  # The datasets to compare. Several are joined along their last axis.
    plain: str  # A type from native/scans.hpp, flow_scans.hpp or other_kinds.hpp.
    check: Check
    operations: tuple[int, int] | None  # The fewest that a step needs, in the transient and after it.
    precisions: tuple[str, ...] = PRECISIONS
    peer: tuple[str, str] | None = None  # A package, and the function in peers.py that uses it.
    reference: Callable[[Array], Array] | None = None  # Near-exact results from values of the only axis.
    overrides: tuple[str, ...] = ()  # For dynscan alone.
    is_reduced: bool = False  # The last axis counts realisations, of which only summaries are stored.

    @property
    def has_shortcuts(self) -> bool:
        return self.orbit.dt is None

    def sized(self, backend: str, scale: float) -> "Row":
        """The row with `scale` times its number of points on this back end, over the same ranges."""
        counts = self.cpu_points if backend == "cpu" and self.cpu_points else tuple(self.points.values())
        scaled = [max(2, round(count * scale ** (1 / len(counts)))) for count in counts]
        if self.is_reduced:  # The plain kernel needs whole warps.
            scaled[-1] += -scaled[-1] % 32
        return replace(self, points=dict(zip(self.points, scaled, strict=True)))

    def settings(self, precision: str) -> list[str]:
        keys = ["points"] * (len(self.points) - 1) + ["realisations" if self.is_reduced else "points"]
        axes = [f"scan.{axis}.{key}={count}" for key, (axis, count) in zip(keys, self.points.items(), strict=True)]
        return [f"precision={precision}", *axes, *self.orbit.settings(), *self.overrides]
