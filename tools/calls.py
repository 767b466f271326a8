#!/usr/bin/env python3
"""Times whole repeated calls of `dynscan.run`, with the results on the host, and prints Markdown.

`small` changes a number in each call of a small scan, so that the time is nearly all overhead. `ensembles` solves
large ODE ensembles, on the GPU also with cubie if that is installed. The exit status is 1 if the two disagree or
something fails.
"""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from bench.cubie_peer import Cubie
from bench.ensembles import ENSEMBLES, LORENZ, Config, median_difference, scan, span
from numpy.typing import NDArray

import dynscan

Backend = Literal["cpu", "cuda"]
# Gives the last states, as (point, variable).
Solve = Callable[[], NDArray[Any]]

HENON = {"type": "map", "state": {"x": 0.1, "y": 0.1}, "equations": {"x": "1 + y - p*x^2", "y": "0.3*x"}}

# Each makes a config from a small number, which differs from call to call.
SMALL: dict[str, Callable[[float], Config]] = {
    "Hénon periods, 256 points": lambda shift: scan(
        HENON, span(0, 1 + shift, 256), {"steps": 1000, "transient": 900}, {"period": {"max": 16}}
    ),
    "Hénon exponents, an array of 256": lambda shift: scan(
        HENON, np.linspace(0, 1 + shift, 256), {"steps": 1000}, {"lyapunov": {}}
    ),
    "Lorenz means, 64 points": lambda shift: scan(
        LORENZ, span(0, 28, 64), {"time": 1 + shift}, {"statistics": ["mean"]}
    ),
}


@cache
def solver_for(name: str, kind: str, backend: Backend, scale: float, folder: Path) -> Solve:
    case = ENSEMBLES[name].sized(scale)
    if kind == "cubie":
        return Cubie(name, case, folder).solve
    config = case.config(as_array=kind == "array")
    return lambda: dynscan.run(config, backend=backend, progress=False)["last_states"].to_numpy()[:, 0]


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1e3 * (time.perf_counter() - started)


def measure(
    name: str, kind: str, backend: Backend, scale: float, folder: Path, calls: int
) -> tuple[float, NDArray[Any]]:
    """The median time of a call, and some of the last states."""
    solve = solver_for(name, kind, backend, scale, folder)
    states = solve()
    sample = states[:: max(1, len(states) // 1000)].copy()
    del states  # Both programs reuse the memory of results that are no longer held.
    return statistics.median([milliseconds(solve) for _ in range(calls)]), sample


def small(backend: Backend, calls: int) -> bool:
    print(f"\n| Small scan, {backend} | Median ms | 95% below |\n|---|---|---|")
    for name, make in SMALL.items():
        dynscan.run(make(0), backend=backend)
        configs = [make(call / calls / 10) for call in range(calls)]
        times = [milliseconds(lambda config=config: dynscan.run(config, backend=backend)) for config in configs]  # type: ignore[misc]
        median, slow = np.percentile(times, [50, 95])
        print(f"| {name} | {median:.2f} | {slow:.2f} |", flush=True)
    return True


def ensemble_row(name: str, process: ProcessPoolExecutor, kinds: list[str], *settings: Any) -> bool:
    times, samples = {}, {}
    for kind in kinds:
        try:
            times[kind], samples[kind] = process.submit(measure, name, kind, *settings).result()
        except Exception as error:
            print(f"{name}, {kind}: {type(error).__name__}: {str(error)[:500]}", file=sys.stderr)
    cells = [f"{times[kind]:.1f}" if kind in times else "" for kind in ("range", "array", "cubie")] + [""]
    agrees = True
    if {"range", "cubie"} <= times.keys():
        difference = median_difference(samples["range"], samples["cubie"])
        agrees = difference <= ENSEMBLES[name].agreement
        cells[3] = f"{difference:.1e}" + ("" if agrees else " **disagree**")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return agrees and len(times) == len(kinds)


def ensembles(backend: Backend, scale: float, folder: Path, calls: int) -> bool:
    kinds = ["range", "array"] + (["cubie"] if backend == "cuda" and find_spec("cubie") else [])
    # Compiling takes far longer than the calls, so each row has a process. All compile at once, and then one at a
    # time is timed.
    processes = {name: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for name in ENSEMBLES}
    settings = (backend, scale, folder)
    wait([each.submit(measure, name, kind, *settings, 1) for name, each in processes.items() for kind in kinds])
    print(f"\n| Ensemble, {backend} | Range axis, ms | Array axis, ms | cubie, ms | Difference |")
    print("|---|---|---|---|---|")
    passed = [ensemble_row(name, each, kinds, *settings, calls) for name, each in processes.items()]
    for each in processes.values():
        each.shutdown()
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["small", "ensembles"], help="default: both")
    parser.add_argument("--backend", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--calls", type=int, help="calls that are timed; default: 500 small ones, 7 of an ensemble")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on an ensemble's points")
    arguments = parser.parse_args()
    if (arguments.calls is not None and arguments.calls < 1) or not 0 < arguments.scale < float("inf"):
        parser.error("--calls and --scale must be positive")
    warnings.simplefilter("ignore", dynscan.ScanWarning)
    try:
        passed = arguments.part == "ensembles" or small(arguments.backend, arguments.calls or 500)
    except dynscan.ConfigError as error:
        parser.error(str(error))
    if arguments.part != "small":
        with tempfile.TemporaryDirectory() as folder:
            passed = ensembles(arguments.backend, arguments.scale, Path(folder), arguments.calls or 7)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
