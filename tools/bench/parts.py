"""The measures of whole commands, labels and threads. Each returns its lines of a table."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .atlases import measure_atlases, measure_large_atlas
from .delay_peer import measure_delay_exponents
from .explorer import measure_outputs, measure_views
from .flow_maps import measure_flow_map
from .program import Program, call
from .record import Finding

HENON = "henon_lyapunov"


def physical_cores() -> list[int]:
    """One usable hardware thread of each core."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(cores.values())


@dataclass(frozen=True)
class Parts:
    program: Program
    repeats: int
    scale: float
    busy_seconds: float
    disk_gigabytes: float

    def typical(self, measure: Callable[[], float]) -> float:
        return median(measure() for _ in range(self.repeats))

    def start(self) -> list[Finding]:
        lines = max(2, round(self.scale * (1000 if self.program.backend == "cuda" else 10)))
        caches: list[Path] = []

        def seconds(cold: bool) -> float:
            if cold:
                caches.append(Path(tempfile.mkdtemp(dir=self.program.folder)))
            return float(self.program.run(HENON, [f"scan.a.points={lines}"], cache=caches[-1])["command_seconds"])

        cold = self.typical(lambda: seconds(True))
        warm = self.typical(lambda: seconds(False))
        title = f"B.3 at {1000 * lines:,} points, whole command"
        return [
            Finding(f"{title}, cold cache", cold, f"{cold:.2f} s"),
            Finding(f"{title}, warm cache", warm, f"{warm:.2f} s"),
        ]

    def refine(self) -> list[Finding]:
        return measure_atlases(self.program, self.scale)

    def atlas(self) -> list[Finding]:
        return measure_large_atlas(self.program, self.scale)

    def explore(self) -> list[Finding]:
        return list(measure_views(self.program, self.repeats))

    def overview(self) -> list[Finding]:
        return list(measure_outputs(self.program, self.scale))

    def busy(self) -> list[Finding]:
        # Too large to finish in the time, with orbits so long that the disk keeps up.
        settings = ["scan.a.points=1e6", "orbit.steps=1e6"]
        self.program.run(HENON, settings, "--time-limit", "1ms")  # Fills the compile cache.
        report = self.program.run(HENON, settings, "--time-limit", f"{self.busy_seconds}s")
        share = report["kernel_seconds"] / report["wall_seconds"]
        return [Finding(f"Device busy in a scan of {report['wall_seconds']:.0f} s", share, f"{share:.1%}")]

    def disk(self) -> list[Finding]:
        # A period and a status are 5 bytes for next to no computing.
        lines = max(2, round(self.scale * self.disk_gigabytes * 1e9 / 5e6))
        settings = [f"scan.a.points={lines}", "scan.b.points=1e6", "orbit={steps: 4}"]
        settings.append("analysis={period: {max: 2, refine: false}}")
        threads = len(physical_cores())
        self.program.run(HENON, settings, "--time-limit", "1ms", threads=threads)  # Fills the compile cache.
        report = self.program.run(HENON, settings, threads=threads)
        size = self.program.output.stat().st_size
        self.program.output.unlink()

        copy = self.program.folder / "zeros"
        started = time.perf_counter()
        call(["dd", "if=/dev/zero", f"of={copy}", "bs=16M", f"count={size}", "iflag=count_bytes", "conv=fsync"])
        dd_rate = size / 1e9 / (time.perf_counter() - started)
        copy.unlink()

        rate = size / 1e9 / report["command_seconds"]
        text = (
            f"{rate / dd_rate:.0%}: {rate:.2f} against {dd_rate:.2f} GB/s; of {report['command_seconds']:.2f} s, "
            f"{report['write_seconds']:.2f} s writing and {report['kernel_seconds']:.2f} s computing"
        )
        return [Finding(f"Writing {size / 1e9:.2f} GB, whole command, against `dd conv=fsync`", rate / dd_rate, text)]

    def flowmap(self) -> list[Finding]:
        return [measure_flow_map(self.program, dimension, self.scale * 1e6) for dimension in (2, 3)]

    def jitcdde(self) -> list[Finding]:
        return [measure_delay_exponents(self.program, self.repeats, self.scale)]

    def labels(self) -> list[Finding]:
        def seconds(config: str, axis: str, *settings: str) -> float:
            lines = max(2, round(self.scale * (1000 if self.program.backend == "cuda" else 10)))
            changes = [f"scan.{axis}.points={lines}", *settings]
            return self.program.kernel_seconds(config, changes, self.repeats)

        def finding(title: str, more: float, less: float) -> Finding:
            return Finding(title, more / less, f"{more / less:.2f}×: {1e3 * more:.1f} against {1e3 * less:.1f} ms")

        plain = "analysis.period.refine=false"
        labelled = seconds("basins", "x")
        title = "Labelling the border-collision basins, against their"
        findings = [
            finding(f"{title} periods", labelled, seconds("border_collision", "x")),
            finding(f"{title} unrefined periods", labelled, seconds("border_collision", "x", plain)),
        ]
        for name, config, axis in (("B.2", "gingerbread", "x"), ("B.7", "pws_period", "a")):
            refined = seconds(config, axis, "analysis.period.refine=true")
            findings.append(finding(f"Refining the periods of {name}", refined, seconds(config, axis, plain)))
        return findings

    def threads(self) -> list[Finding]:
        cores = physical_cores()
        program = Program(self.program.path, "cpu", self.program.folder)
        settings = [f"scan.a.points={max(2, round(self.scale * 16 * len(cores)))}"]

        def seconds(threads: int) -> float:
            return self.typical(
                lambda: program.run(HENON, settings, "--no-shortcuts", threads=threads)["kernel_seconds"]
            )

        # dynscan inherits the affinity, which keeps two of its threads from sharing a core.
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores)
        try:
            one, many = seconds(1), seconds(len(cores))
        finally:
            os.sched_setaffinity(0, allowed)
        share = one / many / len(cores)
        title = f"Efficiency of B.3 on {len(cores)} physical cores ({len(allowed)} hardware threads)"
        return [Finding(title, share, f"{share:.0%}: {many:.2f} s against {one:.2f} s on one")]
