"""The parts for fields and networks. The plain baseline starts from dynscan's first field and must reach its last."""

from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np

from .case import FIRST_AND_LAST, LARGEST_DIFFERENCE, Case
from .networks import network_cases
from .plain import SOURCES, compiler_for
from .program import Program, call
from .record import Finding
from .row import PRECISIONS
from .table import number


def rings(count: int, steps: int, precision: str) -> Case:
    """Kuramoto-Sivashinsky up to time 10, before chaos has parted two ways of rounding."""
    dt = 10 / steps
    title = f"Kuramoto-Sivashinsky, {count:,} of 256 sites, {precision}: steps a second"
    changes = [f"scan={{L: {{from: 100, to: 110, points: {count}}}}}", f"orbit={{time: 10, dt: {dt}}}", FIRST_AND_LAST]
    arguments = ["ring", str(count), str(steps), str(dt)]
    return Case(title, "pde/pd8", precision, changes, arguments, count * steps, LARGEST_DIFFERENCE[precision])


def life(side: int, steps: int) -> Case:
    changes = [f"system.shape=[{side}, {side}]", "scan=null", f"orbit={{steps: {steps}}}", FIRST_AND_LAST]
    arguments = ["life", str(side), str(steps)]
    return Case(f"Life, {side}²: cell updates a second", "life", "single", changes, arguments, side**2 * steps, 0)


def gray_scott(side: int, steps: int) -> Case:
    title = f"Gray-Scott, {side}², {steps:,} steps, double: kernel ms"
    changes = [f"system.domain.{axis}={{from: 0, to: {side / 100}, sites: {side}}}" for axis in "xy"]
    changes.append(f"orbit.time={steps}")
    angle = 2 * np.pi * np.arange(side)
    wave = np.outer(np.sin(angle / 128), np.sin(angle / 64))
    first = np.stack([0.7 + 0.2 * wave, 0.2 - 0.1 * wave], axis=-1)
    return Case(title, "gray_scott_torus", "double", changes, ["gray-scott", str(side), str(steps)], None, 1e-6, first)


def cases_of(part: str, program: Program, scale: float) -> list[Case]:
    on_gpu = program.backend == "cuda"
    if part == "networks":
        return network_cases(program.folder, on_gpu, scale)
    if part == "rings":
        sizes = [(1, 200_000), (max(2, round(scale * (8448 if on_gpu else 8))), 20_000)]
        return [rings(count, steps, precision) for count, steps in sizes for precision in PRECISIONS]
    if part == "life":
        return [life(8192, 4000) if on_gpu else life(2048, 200)]
    return [gray_scott(2048 if on_gpu else 256, 1000)]


class Fields:
    PARTS = ("rings", "life", "gray-scott", "networks")

    def __init__(self, program: Program, parts: list[str], repeats: int, scale: float, pool: Executor) -> None:
        """Starts to compile what those of the parts need that are about fields."""
        self.program = program
        self.repeats = repeats
        self.cases = {part: cases_of(part, program, scale) for part in parts if part in self.PARTS}
        self.baselines: dict[tuple[str, str], Future[Path]] = {}
        for case in (case for cases in self.cases.values() for case in cases):
            pool.submit(program.compile_ahead, case.config, case.settings)
            if (key := (case.baseline, case.precision)) not in self.baselines:
                self.baselines[key] = pool.submit(self.compile_baseline, *key)

    def compile_baseline(self, name: str, precision: str) -> Path:
        path = self.program.folder / f"{name}-{precision}"
        compiler = compiler_for(self.program.backend, self.program.architecture)
        language = [] if self.program.backend == "cuda" else ["-x", "c++"]
        real = "float" if precision == "single" else "double"
        call([*compiler, f"-DReal={real}", "-o", path, *language, SOURCES / f"{name}.cu"])
        return path

    def measure(self, part: str) -> list[Finding]:
        return [self.compare(case) for case in self.cases[part]]

    def compare(self, case: Case) -> Finding:
        ours = self.program.kernel_seconds(case.config, case.settings, self.repeats)
        data = self.program.read(["snapshots", "last_states", case.axis])
        if case.first is None:
            first, last = np.moveaxis(data["snapshots"], 1 if case.axis in data else 0, 0)
        else:
            first, last = case.first, data["last_states"]
        if np.ptp(first[..., 0]) == 0 or np.ptp(last[..., 0]) == 0:
            raise RuntimeError(f"{case.config} gave a blank field, which any baseline would agree with")

        # The baseline keeps each variable's field in one piece.
        fields, lengths = self.program.folder / "fields.bin", self.program.folder / "lengths.bin"
        np.moveaxis(first, -1, 0).copy().tofile(fields)
        data.get(case.axis, np.zeros(0)).tofile(lengths)
        kind, *sizes = case.arguments
        plain = float(call([self.baselines[case.baseline, case.precision].result(), kind, fields, *sizes, lengths]))
        theirs = np.fromfile(fields, last.dtype).astype(float)
        gaps = theirs - np.moveaxis(last, -1, 0).ravel()
        if case.circumference:
            gaps -= case.circumference * np.round(gaps / case.circumference)
        difference = float(np.abs(gaps).max())
        if not difference <= case.largest_difference:
            raise RuntimeError(f"the plain baseline differs by {difference:.2g} in {case.title}")

        value, baseline = (case.work / each if case.work else 1e3 * each for each in (ours, plain))
        shown = [f"{each:.3g}" if case.work else number(each) for each in (value, baseline)]
        text = f"{shown[0]} against the plain baseline's {shown[1]}; they differ by {difference:.1g}"
        return Finding(case.title, value, text, baseline)
