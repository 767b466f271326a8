#!/usr/bin/env python3
"""Prints a checksum of every example's results, scaled down, in both precisions.

A restructuring must leave them as they are: run this with the programs from before and after it, on one machine,
and compare what it prints.
"""

import argparse
import hashlib
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py  # type: ignore[import-untyped]

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
POINTS = 5
# By how much an example's orbits are shortened, where that is not 10.
SHORTENING = {"abc_flow": 1, "clay": 1, "lorenz_kneading": 1, "gray_scott": 100, "kuramoto_sivashinsky": 1000}


def scaled_down(program: str, config: Path) -> str:
    if config.suffix == ".cfg":
        converted = subprocess.run([program, "convert", str(config)], capture_output=True, check=True, cwd="/")
        text = converted.stdout.decode().replace("source: ", "source: /").replace("//", "/").partition("gnuplot:")[0]
    else:
        text = config.read_text(encoding="utf-8")
    divisor = SHORTENING.get(config.stem, 100 if config.parent.name == "pde" else 10)
    text = re.sub(r"\b(points|sobol|realisations): [^,}\n]+", rf"\1: {POINTS}", text)
    return re.sub(r"\b(steps|time|transient): ([^,}\n#]+)", rf"\1: (\2)/{divisor}", text)


def checksum(output: Path) -> str:
    digest = hashlib.sha256()

    def add(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and "description" in item.attrs:
            digest.update(name.encode() + item[()].tobytes())

    with h5py.File(output) as file:
        file.visititems(add)
    return digest.hexdigest()[:16]


def run(program: str, backend: str, config: Path, precision: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        scan = Path(folder) / "scan.yaml"
        scan.with_name("meshes").symlink_to(CONFIGS / "meshes")
        scan.write_text(scaled_down(program, config), encoding="utf-8")
        command = [program, "run", scan.name, "--backend", backend, "--threads", "1", "--quiet"]
        ended = subprocess.run(
            [*command, "--set", f"precision={precision}"], capture_output=True, cwd=folder, check=False
        )
        outcome = checksum(scan.with_suffix(".h5")) if ended.returncode == 0 else ended.stderr.decode()[:600]
    return f"{config.relative_to(CONFIGS)} {precision} {outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--only", default="", help="a regular expression for the lines' beginnings")
    arguments = parser.parse_args()
    cases = [
        (config, precision)
        for config in sorted([*CONFIGS.rglob("*.yaml"), *CONFIGS.rglob("*.cfg")])
        for precision in ("double", "single")
        if re.search(arguments.only, f"{config.relative_to(CONFIGS)} {precision}")
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line in pool.map(lambda case: run(arguments.program, arguments.backend, *case), cases):
            print(line, flush=True)


if __name__ == "__main__":
    main()
