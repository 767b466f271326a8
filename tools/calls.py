#!/usr/bin/env python3
"""Times whole repeated calls of `dynscan.run`, with the results on the host, and prints Markdown.

`small` changes a number in each call of a small scan, so that the time is nearly all overhead. `ensembles` solves
large ODE ensembles, on the GPU also with cubie if that is installed. The exit status is 1 if the two disagree or
something fails; a missed target is only marked.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import dynscan

Backend = Literal["cpu", "cuda"]
Config = dict[str, Any]
# Gives the last states, as (point, variable).
Solve = Callable[[], NDArray[Any]]

SMALL_TARGET_MS = 5.0
HENON = {"type": "map", "state": {"x": 0.1, "y": 0.1}, "equations": {"x": "1 + y - p*x^2", "y": "0.3*x"}}
LORENZ = {
    "type": "ode",
    "state": {"x": 1.0, "y": 0.0, "z": 0.0},
    "equations": {"x": "10*(y - x)", "y": "x*(p - z) - y", "z": "x*y - 8/3*z"},
}
VAN_DER_POL = {"type": "ode", "state": {"x": 2.0, "y": 0.0}, "equations": {"x": "y", "y": "p*(1 - x*x)*y - x"}}


def scan(system: Config, axis: object, orbit: Config, analysis: Config, **rest: object) -> Config:
    system = system | {"parameters": {"p": 1}}
    return {"system": system, "scan": {"p": axis}, "orbit": orbit, "analysis": analysis, **rest}


def span(low: float, high: float, points: int) -> Config:
    return {"from": low, "to": high, "points": points}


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


@dataclass(frozen=True)
class Ensemble:
    system: Config
    low: float
    high: float
    points: int
    time: float
    method: str
    steps: dict[str, float]
    precision: str
    # The most by which the two programs' last states may differ, as the median over the points.
    agreement: float


ENSEMBLES = {
    "Lorenz, RK4, single": Ensemble(LORENZ, 0, 21, 2**22, 1, "rk4", {"dt": 2**-10}, "single", 1e-3),
    "Lorenz, RK4, double": Ensemble(LORENZ, 0, 21, 2**22, 1, "rk4", {"dt": 2**-10}, "double", 1e-8),
    "Lorenz, Tsit5": Ensemble(LORENZ, 0, 21, 2**22, 1, "tsit5", {"rtol": 1e-8, "atol": 1e-8}, "double", 1e-5),
    "van der Pol, single": Ensemble(
        VAN_DER_POL, 1, 3, 2**20, 20, "tsit5", {"rtol": 1e-5, "atol": 1e-6}, "single", 1e-2
    ),
    "stiff van der Pol": Ensemble(
        VAN_DER_POL, 100, 1000, 2**17, 1000, "rosenbrock", {"rtol": 1e-6, "atol": 1e-8}, "double", 1e-2
    ),
}


def with_dynscan(case: Ensemble, axis: object, backend: Backend) -> Solve:
    orbit = {"time": case.time, "method": case.method, **case.steps}
    config = scan(case.system, axis, orbit, {"last_states": {}}, precision=case.precision)
    return lambda: dynscan.run(config, backend=backend, progress=False)["last_states"].to_numpy()[:, 0]


def with_cubie(case: Ensemble, values: NDArray[Any]) -> Solve:
    import cubie

    real = np.float32 if case.precision == "single" else np.float64
    state = case.system["state"]
    equations = [f"d{name} = {slope}" for name, slope in case.system["equations"].items()]
    solver = cubie.Solver(
        cubie.create_ODE_system(equations, precision=real, states=state, parameters={"p": 1.0}),
        algorithm="rodas3p" if case.method == "rosenbrock" else case.method,
        output_types=["state"],
        save_every=float(case.time),
        **case.steps,
        **({"step_controller": "fixed"} if "dt" in case.steps else {}),
    )
    starts = np.repeat(np.array(list(state.values()), real)[:, None], len(values), 1)
    parameters = values[None].astype(real)
    return lambda: np.asarray(solver.solve(starts, parameters, duration=float(case.time)).state)[-1, : len(state)].T


@cache
def solver_for(name: str, kind: str, backend: Backend, scale: float) -> Solve:
    case = ENSEMBLES[name]
    points = max(2, round(case.points * scale))
    values = np.linspace(case.low, case.high, points)
    if kind == "cubie":
        return with_cubie(case, values)
    return with_dynscan(case, values if kind == "array" else span(case.low, case.high, points), backend)


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1e3 * (time.perf_counter() - started)


def measure(name: str, kind: str, backend: Backend, scale: float, calls: int) -> tuple[float, NDArray[Any]]:
    """The median time of a call, and some of the last states."""
    solve = solver_for(name, kind, backend, scale)
    states = solve()
    sample = states[:: max(1, len(states) // 1000)].copy()
    del states  # Both programs reuse the memory of results that are no longer held.
    return statistics.median([milliseconds(solve) for _ in range(calls)]), sample


def small(backend: Backend, calls: int) -> bool:
    print(f"\n| Small scan, {backend} | Median ms | 95% below | Target |\n|---|---|---|---|")
    for name, make in SMALL.items():
        dynscan.run(make(0), backend=backend)
        configs = [make(call / calls / 10) for call in range(calls)]
        times = [milliseconds(lambda config=config: dynscan.run(config, backend=backend)) for config in configs]  # type: ignore[misc]
        median, slow = np.percentile(times, [50, 95])
        verdict = "met" if median < SMALL_TARGET_MS else "**missed**"
        print(f"| {name} | {median:.2f} | {slow:.2f} | {SMALL_TARGET_MS:g}: {verdict} |", flush=True)
    return True


def ensemble_row(name: str, process: ProcessPoolExecutor, kinds: list[str], *settings: Any) -> bool:
    times, samples = {}, {}
    for kind in kinds:
        try:
            times[kind], samples[kind] = process.submit(measure, name, kind, *settings).result()
        except Exception as error:
            print(f"{name}, {kind}: {type(error).__name__}: {str(error)[:500]}", file=sys.stderr)
    cells = [f"{times[kind]:.1f}" if kind in times else "" for kind in ("range", "array", "cubie")] + ["", ""]
    agrees = True
    if {"range", "cubie"} <= times.keys():
        difference = np.median(np.abs(samples["range"] - samples["cubie"]).max(axis=1))
        agrees = bool(difference <= ENSEMBLES[name].agreement)
        cells[3] = f"{difference:.1e}" + ("" if agrees else " **disagree**")
        cells[4] = "met" if times["range"] < times["cubie"] else "**missed**"
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return agrees and len(times) == len(kinds)


def ensembles(backend: Backend, scale: float, calls: int) -> bool:
    kinds = ["range", "array"] + (["cubie"] if backend == "cuda" and find_spec("cubie") else [])
    # Compiling takes far longer than the calls, so each row has a process. All compile at once, and then one at a
    # time is timed.
    processes = {name: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for name in ENSEMBLES}
    wait([each.submit(measure, name, kind, backend, scale, 1) for name, each in processes.items() for kind in kinds])
    print(f"\n| Ensemble, {backend} | Range axis, ms | Array axis, ms | cubie, ms | Difference | Faster than cubie |")
    print("|---|---|---|---|---|---|")
    passed = [ensemble_row(name, each, kinds, backend, scale, calls) for name, each in processes.items()]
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
        passed = ensembles(arguments.backend, arguments.scale, arguments.calls or 7)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
