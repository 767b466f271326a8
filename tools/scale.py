#!/usr/bin/env python3
"""Measures scans at scale through the real program. Outputs go to a temporary folder, and are deleted.

points      peak memory of densities over 2^32 / 10 points, just over 2^32, and ten times that
bytes       the same with a period for each point: 2.1 GB of output, and 21 GB
pack        the time and memory of packing 1.7 GB: on one thread, on all, and with a rank for each core
terabyte    how soon a scan with 1.7 TB of output starts, stops and resumes
efficiency  one CPU rank against eight, on a scan whose cost is very uneven
crowd       what each CPU rank asks of the disk and of other ranks, with 16 ranks and with 256
"""

import argparse
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
HENON = str(ROOT / "configs" / "henon_lyapunov.yaml")
CORES = len(os.sched_getaffinity(0))
COUNTS = ("syncs", "writes", "restart_files", "reductions")
# Each takes some seconds on any number of cores.
CROWDED_SCANS = {
    "density": [
        f"scan={{a: {{from: 1.2, to: 1.4, points: 100}}, x: {{from: 0, to: 0.1, points: {512 * CORES}}}}}",
        "orbit={steps: 2e4, transient: 1000}",
        "analysis={density: {grid: {x: {from: -1.5, to: 1.5, bins: 256}, y: {from: -0.5, to: 0.5, bins: 256}}}}",
    ],
    "basins": [
        "system.parameters.a=1.066",
        f"scan={{y: {{from: -1, to: 1, points: {64 * CORES}}}, x: {{from: -2, to: 2, points: 1024}}}}",
        "orbit={steps: 1e5, transient: 9e4}",
        "analysis={attractors: {}}",
    ],
    "long orbits": [f"scan={{a: {{from: 1.3, to: 1.4, points: {256 * CORES}}}}}", "orbit={steps: 1e8}"],
}


def launcher_for(ranks: int) -> list[str]:
    return ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none"] if ranks > 1 else []


class Bench:
    def __init__(self, program: str, folder: Path, ranks: int) -> None:
        self.program = program
        self.output = folder / "scan.h5"
        self.report = folder / "report.json"
        self.ranks = ranks

    def command(self, settings: list[str], options: list[str], ranks: int) -> list[str]:
        sets = [word for setting in settings for word in ("--set", setting)]
        files = ["-o", str(self.output), "--report", str(self.report)]
        return [*launcher_for(ranks), self.program, "run", HENON, *files, *sets, *options]

    def run(self, settings: list[str], options: list[str], ranks: int) -> dict[str, Any]:
        self.output.unlink(missing_ok=True)
        subprocess.run(self.command(settings, ["--quiet", *options], ranks), check=True)
        figures: dict[str, Any] = json.loads(self.report.read_text())
        return figures

    def last_row(self, result: str) -> list[int]:
        with h5py.File(self.output) as file:
            return list(file[result][-1])

    def memory(self, rows: int, settings: list[str], result: str) -> None:
        """Also checks the far end of the scan against a scan of that end alone."""
        axes = "scan={{a: {}, x: {{from: -2, to: 2, points: 1e6}}}}"
        self.run([axes.format("[1]"), *settings], [], 1)
        expected = self.last_row(result)
        figures = self.run([axes.format(f"{{from: 0.2, to: 1, points: {rows}}}"), *settings], [], self.ranks)
        if self.last_row(result) != expected or len(set(expected)) < 2:
            raise SystemExit(f"the last row of {result} is wrong")
        print(
            f"{figures['points_computed']:,} points, {self.output.stat().st_size / 1e9:.2f} GB: "
            f"{figures['wall_seconds']:.1f} s, peak {figures['peak_memory_bytes'] / 1e6:.0f} MB in a rank, "
            f"{figures['ledger_entries']} ledger entries",
            flush=True,
        )

    def points(self) -> None:
        grid = "analysis={density: {grid: {x: {from: -1.5, to: 1.5, bins: 1000}}}}"
        for rows in (430, 4300, 43000):
            self.memory(rows, ["orbit={steps: 20, transient: 10}", grid], "density")

    def bytes(self) -> None:
        settings = ["orbit={steps: 400}", "analysis={period: {max: 8, refine: false}}"]
        self.memory(430, settings, "period")
        self.memory(4300, settings, "period")

    def pack(self) -> None:
        self.run(["scan.a.points=10000", "scan.b.points=10000", "orbit={steps: 400, transient: 100}"], [], 1)
        packed = self.output.with_name("packed.h5")
        for ranks, threads in ((1, 1), (1, CORES), (CORES, 1)):
            packed.unlink(missing_ok=True)
            command = [self.program, "pack", str(self.output), "-o", str(packed), "--threads", str(threads)]
            started = time.monotonic()
            with subprocess.Popen([*launcher_for(ranks), *command]) as pack:
                _, status, usage = os.wait4(pack.pid, 0)
            seconds = time.monotonic() - started
            if status != 0:
                raise SystemExit("pack failed")
            with h5py.File(self.output) as original, h5py.File(packed) as copy:
                if original["lyapunov"][::997].tobytes() != copy["lyapunov"][::997].tobytes():
                    raise SystemExit("the packed values differ")
            print(
                f"{ranks} x {threads} threads: {seconds:.2f} s, peak {usage.ru_maxrss / 1e3:.0f} MB in a rank",
                flush=True,
            )

    def terabyte(self) -> None:
        command = self.command(["scan.a.points=1e6", "scan.b.points=1e5"], [], self.ranks)
        for attempt in ("start", "resume"):
            started = time.monotonic()
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                assert process.stderr is not None
                next(line for line in process.stderr if "back end" in line)
                computing = time.monotonic() - started
                time.sleep(2)
                started = time.monotonic()
                process.send_signal(signal.SIGUSR1)
                process.communicate()
            print(
                f"{attempt}, {self.output.stat().st_size / 1e12:.2f} TB: computing after {computing:.1f} s; "
                f"exit {process.returncode} {time.monotonic() - started:.1f} s after SIGUSR1, "
                f"with {json.loads(self.report.read_text())['points_done']:,} points done",
                flush=True,
            )

    def efficiency(self) -> None:
        # Orbits that diverge, as most do at large a and b, cost 1/200 of the others.
        options = ["--backend", "cpu", "--threads", "1"]
        subprocess.run([self.program, "check", HENON, *options], check=True, stdout=subprocess.DEVNULL)
        one, eight = (self.run([], options, ranks) for ranks in (1, 8))
        for label in ("kernel_seconds", "wall_seconds"):
            share = one[label] / eight[label] / 8
            print(f"{label}: 1 rank {one[label]:.2f}, 8 ranks {eight[label]:.2f}, efficiency {share:.1%}")

    def crowd(self) -> None:
        print("Each count is the mean over the ranks, and the largest.")
        for name, settings in CROWDED_SCANS.items():
            # Orbits are saved only if they last for half of the interval.
            options = ["--backend", "cpu", "--threads", "1", "--checkpoint-every", "2s" if "long" in name else "60s"]
            answers = set()
            for ranks in (16, 256):
                figures = self.run(settings, options, ranks)
                with h5py.File(self.output) as file:
                    results = [each for each in file.values() if "per" in each.attrs]
                    answers.add(b"".join(each[()].tobytes() for each in results))
                each_rank = {count: [rank[count] for rank in figures["ranks"]] for count in COUNTS}
                counts = ", ".join(f"{key} {sum(each) / ranks:.1f} / {max(each)}" for key, each in each_rank.items())
                print(f"{name}, {ranks} ranks, {figures['wall_seconds']:.1f} s: {counts}", flush=True)
            if len(answers) != 1:
                raise SystemExit(f"the results of {name} depend on the ranks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="+", choices=["points", "bytes", "pack", "terabyte", "efficiency", "crowd"])
    parser.add_argument("--program", default=str(ROOT / "build" / "dynscan"))
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--folder", default=".", help="where the temporary folder goes")
    arguments = parser.parse_args()
    for measure in arguments.measures:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            getattr(Bench(arguments.program, Path(folder), arguments.ranks), measure)()


if __name__ == "__main__":
    main()
