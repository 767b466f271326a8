#!/usr/bin/env python3
"""Measures scans at scale through the real program. Outputs go to a temporary folder, and are deleted.

points      peak memory with 2^32 / 10 points, just over 2^32, and ten times that
bytes       peak memory and write speed with 2.1 GB and 21 GB of output
terabyte    how soon a scan with 1.7 TB of output starts, stops and resumes
efficiency  one CPU rank against eight, on a scan whose cost is very uneven
"""

import argparse
import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HENON = str(ROOT / "configs" / "henon_lyapunov.yaml")


class Bench:
    def __init__(self, program: str, folder: Path, ranks: int) -> None:
        self.program = program
        self.output = folder / "scan.h5"
        self.report = folder / "report.json"
        self.ranks = ranks

    def command(self, settings: list[str], options: list[str], ranks: int) -> list[str]:
        launcher = ["mpirun", "-n", str(ranks), "--bind-to", "none"] if ranks > 1 else []
        sets = [word for setting in settings for word in ("--set", setting)]
        files = ["-o", str(self.output), "--report", str(self.report)]
        return [*launcher, self.program, "run", HENON, *files, *sets, *options]

    def run(self, settings: list[str], options: list[str], ranks: int) -> dict[str, float]:
        subprocess.run(self.command(settings, ["--quiet", *options], ranks), check=True)
        figures: dict[str, float] = json.loads(self.report.read_text())
        figures["output_bytes"] = self.output.stat().st_size
        self.output.unlink()
        return figures

    def memory(self, settings: list[str]) -> None:
        figures = self.run(settings, [], self.ranks)
        print(
            f"{figures['points_computed']:,} points, {figures['output_bytes'] / 1e9:.1f} GB, {self.ranks} ranks: "
            f"{figures['wall_seconds']:.1f} s, peak {figures['peak_memory_bytes'] / 1e6:.0f} MB in a rank, "
            f"{figures['ledger_entries']} ledger entries",
            flush=True,
        )

    def points(self) -> None:
        for rows in (430, 4300, 43000):
            axes = f"scan={{a: {{from: 1, to: 1.4, points: {rows}}}, x: {{from: 0, to: 0.5, points: 1e6}}}}"
            grid = "analysis={density: {grid: {x: {from: -1.5, to: 1.5, bins: 1000}}}}"
            self.memory([axes, "orbit={steps: 20, transient: 10}", grid])

    def bytes(self) -> None:
        for rows in (1300, 13000):
            axes = [f"scan.a.points={rows}", "scan.b.points=1e4"]
            self.memory([*axes, "orbit={steps: 100}", "analysis={last_states: {count: 10}}"])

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
        self.output.unlink()

    def efficiency(self) -> None:
        # Orbits that diverge, as most do at large a and b, cost 1/200 of the others.
        options = ["--backend", "cpu", "--threads", "1"]
        subprocess.run([self.program, "check", HENON, *options], check=True, stdout=subprocess.DEVNULL)
        one, eight = (self.run([], options, ranks) for ranks in (1, 8))
        for label in ("kernel_seconds", "wall_seconds"):
            share = one[label] / eight[label] / 8
            print(f"{label}: 1 rank {one[label]:.2f}, 8 ranks {eight[label]:.2f}, efficiency {share:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="+", choices=["points", "bytes", "terabyte", "efficiency"])
    parser.add_argument("--program", default=str(ROOT / "build" / "dynscan"))
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--folder", default=".", help="where the temporary folder goes")
    arguments = parser.parse_args()
    for measure in arguments.measures:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            getattr(Bench(arguments.program, Path(folder), arguments.ranks), measure)()


if __name__ == "__main__":
    main()
