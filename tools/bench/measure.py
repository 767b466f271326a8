"""Measures one row in one precision: dynscan, then each baseline, whose answer is checked against dynscan's."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from .agreement import Array
from .plain import Plain
from .program import Program
from .row import Row

ERROR_SAMPLE = 512


@dataclass
class Figures:
    """The keys are `on` and `off` for dynscan with and without shortcuts, `plain` and `peer`."""

    seconds: dict[str, float] = field(default_factory=dict)
    agreement: dict[str, str] = field(default_factory=dict)
    largest_error: dict[str, float] = field(default_factory=dict)
    peak_share: float | None = None
    problems: list[str] = field(default_factory=list)


def whole_orbits(row: Row, data: dict[str, Array]) -> float:
    """How many orbits took every step. Leaving the others out makes the count of operations a lower bound."""
    if "status" in data:
        return int(np.count_nonzero(data["status"] == 1))
    if "density" in data:
        return float(data["density"].sum()) / (row.orbit.steps - row.orbit.transient)
    return float(np.mean(data["bandcount"] >= 0)) * math.prod(row.points.values())


@dataclass(frozen=True)
class Bench:
    program: Program
    plain: Plain
    repeats: int
    peaks: dict[str, float]
    with_plain: bool
    packages: set[str]  # The peers to run.

    def measure(self, row: Row, precision: str) -> Figures:
        """A failure is recorded as a problem, and keeps what was measured before it."""
        figures = Figures()
        try:
            axes, ours = self.time_dynscan(row, precision, figures)
            self.time_baselines(row, precision, axes, ours, figures)
        except Exception as error:
            figures.problems.append(f"failed: {error}")
        return figures

    def time_dynscan(self, row: Row, precision: str, figures: Figures) -> tuple[list[Array], Array]:
        answers = []
        modes = {"on": [], "off": ["--no-shortcuts"]} if row.has_shortcuts else {"off": []}
        for mode, options in modes.items():
            settings = row.settings(precision)
            figures.seconds[mode] = self.program.kernel_seconds(row.config, settings, self.repeats, *options)
            data = self.program.read([*row.points, *row.results, "status"])
            answers.append(np.concatenate([data[name] for name in row.results], axis=-1))
        if len(answers) == 2 and not np.array_equal(answers[0].view(np.uint8), answers[1].view(np.uint8)):
            figures.problems.append("shortcuts change the results")
        if row.operations and precision in self.peaks:
            early, late = row.operations
            per_orbit = early * row.orbit.transient + late * (row.orbit.steps - row.orbit.transient)
            figures.peak_share = whole_orbits(row, data) * per_orbit / figures.seconds["off"] / self.peaks[precision]
        if row.is_reduced:
            axis, count = list(row.points.items())[-1]
            data[axis] = np.arange(count, dtype=np.float64)
        return [data[axis] for axis in row.points], answers[0]

    def time_baselines(self, row: Row, precision: str, axes: list[Array], ours: Array, figures: Figures) -> None:
        baselines: dict[str, Callable[[], tuple[list[float], Array]]] = {}
        if self.with_plain:
            built = self.plain.build(row.plain, row.orbit, precision)
            baselines["plain"] = lambda: self.plain.run(built.result(), axes, ours, self.repeats)
        if row.peer and row.peer[0] in self.packages:
            function = row.peer[1]
            baselines["peer"] = lambda: self.run_peer(function, row, axes, precision)

        sample = np.linspace(0, len(axes[0]) - 1, ERROR_SAMPLE).astype(int)
        exact = row.reference(axes[0][sample]) if row.reference else None

        def record_error(who: str, values: Array) -> None:
            if exact is not None:
                figures.largest_error[who] = float(np.abs(values[sample].reshape(exact.shape) - exact).max())

        record_error("off", ours)
        for who, run in baselines.items():
            try:
                times, values = run()
                verdict = row.check(ours, values.reshape(ours.shape))
            except Exception as error:
                figures.problems.append(f"the {who} baseline failed: {error}")
                continue
            if not verdict.agrees:
                figures.problems.append(f"the {who} baseline disagrees: {verdict.figure}; wanted {row.check.rule}")
            figures.agreement[who] = verdict.figure
            figures.seconds[who] = median(times)
            record_error(who, values)

    def run_peer(self, function: str, row: Row, axes: list[Array], precision: str) -> tuple[list[float], Array]:
        from . import peers

        return peers.run(function, row.orbit, axes, precision, self.program.backend, self.repeats)
