#!/usr/bin/env python3
"""Times configs through the real program, and prints a Markdown table.

Without configs it takes the seven map scans of the AnTGPU thesis, at full size.
Each cell is the median kernel time in ms, in single / double precision.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
THESIS_SCANS = [
    "modified_logistic",
    "gingerbread",
    "henon_lyapunov",
    "tent_density",
    "pws_bandcount",
    "pws_period",
    "pws_symbols",
]


def run(program: str, config: Path, options: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [program, "run", str(config), "-o", f"{folder}/scan.h5", "--quiet", "--report", str(report)]
        subprocess.run(command + options, check=True)
        figures: dict[str, float] = json.loads(report.read_text())
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", type=Path)
    parser.add_argument("--program", default=str(ROOT / "build" / "dynscan"))
    parser.add_argument("--backend", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    print("| scan | shortcuts on | shortcuts off | whole command, double, s |\n|---|---|---|---|")
    for config in arguments.configs or [ROOT / "configs" / f"{name}.yaml" for name in THESIS_SCANS]:
        cells = []
        walls = []
        for shortcuts in ([], ["--no-shortcuts"]):
            times = []
            for precision in ("single", "double"):
                options = ["--backend", arguments.backend, "--set", f"precision={precision}", *shortcuts]
                runs = [run(arguments.program, config, options) for _ in range(arguments.repeats)]
                times.append(1000 * statistics.median(each["kernel_seconds"] for each in runs))
                walls.append(statistics.median(each["wall_seconds"] for each in runs))
            cells.append(f"{times[0]:.1f} / {times[1]:.1f}")
        print(f"| {config.stem} | {cells[0]} | {cells[1]} | {walls[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
