"""The part `gridded`: the double gyre's FTLE from its velocities on a grid, beside numbacs on the same data."""

import math
import resource
from importlib.util import find_spec
from typing import Any

import numpy as np

from .agreement import Array
from .numbacs_peer import numbacs_ftle
from .program import Program
from .record import Record
from .table import number, print_head, print_line

LENGTH = 8.0
GRID = (np.linspace(0, LENGTH, 41), np.linspace(0, 2, 201), np.linspace(0, 1, 101))
# Steps with which the error is no larger than that of numbacs.
ORBITS: dict[str, dict[str, float]] = {"cubic": {"dt": 0.4}, "linear": {"dt": 0.125}}
LARGEST_ERROR = {"cubic": 1e-4, "linear": 5e-4}


def double_gyre() -> tuple[Array, Array]:
    t, x, y = np.meshgrid(*GRID, indexing="ij")
    sway = 0.25 * np.sin(math.pi / 5 * t)
    f = sway * x**2 + (1 - 2 * sway) * x
    speed = 0.1 * math.pi
    slope = 2 * sway * x + 1 - 2 * sway
    return -speed * np.sin(math.pi * f) * np.cos(math.pi * y), speed * np.cos(math.pi * f) * np.sin(math.pi * y) * slope


def config_for(interpolation: str, scan: dict[str, Any]) -> dict[str, Any]:
    coordinates = {name: {"from": axis[0], "to": axis[-1]} for name, axis in zip("txy", GRID, strict=True)}
    data = {name: {"file": f"{name}.npy", "coordinates": coordinates, "interpolation": interpolation} for name in "uv"}
    system = {"type": "ode", "state": {"x": 1, "y": 0.5}, "data": data}
    return {
        "system": system | {"equations": {"x": "u(t, x, y)", "y": "v(t, x, y)"}},
        "scan": scan,
        "orbit": {"time": LENGTH, **ORBITS[interpolation]},
        "analysis": {"ftle": {}},
    }


def processor_seconds() -> float:
    """Of the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_dynscan(program: Program, config: dict[str, Any], repeats: int) -> float:
    """On a GPU the kernel's time. On a core that of the whole command, with reading and fitting the data."""
    path = program.write_config(config)
    program.run(path, [])
    if program.backend == "cuda":
        return program.kernel_seconds(path, [], repeats)
    started = processor_seconds()
    for _ in range(repeats):
        program.run(path, [])
    return (processor_seconds() - started) / repeats


def run_gridded(program: Program, repeats: int, scale: float, with_peers: bool, record: Record) -> None:
    with_numbacs = with_peers and program.backend == "cpu" and find_spec("numbacs") is not None
    if with_peers and not with_numbacs:
        print("numbacs is skipped: it is not installed, or this is a GPU.")
    cells = max(4, round(200 * math.sqrt(scale) * (10 if program.backend == "cuda" else 1)))
    starts = np.linspace(0, 2, 2 * cells + 1), np.linspace(0, 1, cells + 1)
    scan = {name: {"from": 0, "to": axis[-1], "points": len(axis)} for name, axis in zip("xy", starts, strict=True)}
    u, v = double_gyre()
    for name, values in (("u", u), ("v", v)):
        np.save(program.folder / f"{name}.npy", values)
    points = [f"scan.{name}.points={axis['points']}" for name, axis in scan.items()]
    program.run("double_gyre", [*points, f"orbit={{time: {LENGTH}, rtol: 1e-10}}"])
    exact = program.read(["ftle"])["ftle"].T

    print("\nTimes in ms, each with the median error of the FTLE against that of the exact flow.")
    print_head(["Double gyre from 41 × 201 × 101 nodes", "Orbits", "dynscan", "numbacs"])
    for interpolation in ORBITS:
        seconds = time_dynscan(program, config_for(interpolation, scan), repeats)
        results = {"dynscan": (seconds, program.read(["ftle"])["ftle"])}
        if with_numbacs:
            times, ftle = numbacs_ftle(GRID, u, v, starts, LENGTH, interpolation == "cubic")
            results["numbacs"] = min(times), ftle
        # numbacs takes differences between neighbours, and so has no values at the edges.
        errors = {who: float(np.median(np.abs(ftle - exact)[1:-1, 1:-1])) for who, (_, ftle) in results.items()}
        if not errors["dynscan"] <= LARGEST_ERROR[interpolation] or np.isnan(results["dynscan"][1]).any():
            record.problems.append(f"gridded, {interpolation}: the error is too large, or an orbit has failed")
        line = [f"{number(1e3 * results[who][0])} at {errors[who]:.1e}" for who in results]
        print_line([interpolation, f"{exact.size:,}", *line, *[""] * (2 - len(line))])
        figures = {"seconds": {who: found[0] for who, found in results.items()}, "error": errors}
        record.add_to_part("gridded", {"title": interpolation, **figures})
