"""The part `compile`: how long a first run waits for its kernel, and how much memory that takes."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from .ensembles import Config, scan, span
from .program import ConfigFile, Program
from .record import Record
from .table import print_head, print_line

POINTS = 1024
POLL_SECONDS = 0.05

# Titles with their configs and settings. Each scan is larger than the one before.
Family = dict[str, tuple[ConfigFile, list[str]]]


@dataclass(frozen=True)
class Wait:
    seconds: float | None  # None if the time limit came first.
    peak_bytes: int


def short_flow(state: Config, equations: Config, analysis: Config) -> Config:
    system = {"type": "ode", "state": state, "equations": equations}
    return scan(system, span(1, 8, POINTS), {"time": 0.1}, analysis)


def lorenz96(size: int, analysis: Config) -> Config:
    x = [f"x{k}" for k in range(size)]
    equations = {x[k]: f"({x[(k + 1) % size]} - {x[k - 2]})*{x[k - 1]} - {x[k]} + p" for k in range(size)}
    return short_flow(dict.fromkeys(x, 1.0) | {"x0": 1.1}, equations, analysis)


def kuramoto(size: int) -> Config:
    """Each oscillator is coupled to all others, so the equations have about size² sines."""
    equations = {}
    for k in range(size):
        pull = " + ".join(f"sin(x{other} - x{k})" for other in range(size) if other != k)
        equations[f"x{k}"] = f"{(2 * k + 1) / size - 1:.4f} + p/{size}*({pull})"
    return short_flow({name: k / 10 for k, name in enumerate(equations)}, equations, {"last_states": {}})


def families(program: Program) -> list[Family]:
    """The orbits are so short that computing them adds next to nothing."""

    def growing(title: str, sizes: list[int], make: Callable[[int], Config]) -> Family:
        return {title.format(size): (program.write_config(make(size)), []) for size in sizes}

    henon = ["scan.a.points=32", "scan.b.points=32", "orbit={steps: 1000, transient: 100}"]
    neuron = ["scan.current.points=32", "scan.b.points=32", "orbit={time: 100, transient: 10}"]
    return [
        {"Hénon map, 2 exponents": ("henon_lyapunov", henon)},
        {"Hindmarsh-Rose, periods on a section": ("hindmarsh_rose", neuron)},
        growing("Lorenz-96, {} variables, all exponents", [10], lambda size: lorenz96(size, {"lyapunov": {}})),
        growing("Kuramoto, {} oscillators, all pairs written out", [25, 50, 100], kuramoto),
        growing("Lorenz-96, {:,} variables", [250, 500, 1000], lambda size: lorenz96(size, {"last_states": {}})),
    ]


def resident_bytes(root: int) -> int:
    """Of a process and all its descendants, such as the compiler."""
    children: dict[int, list[int]] = {}
    pages: dict[int, int] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # The process may have ended.
            fields = (path / "stat").read_text().rpartition(")")[2].split()
            children.setdefault(int(fields[1]), []).append(int(path.name))
            pages[int(path.name)] = int(fields[21])
    tree = [root]
    for process in tree:
        tree += children.get(process, [])
    return sum(pages.get(process, 0) for process in tree) * os.sysconf("SC_PAGE_SIZE")


def first_run(program: Program, config: ConfigFile, settings: list[str], limit: float) -> Wait:
    environment = os.environ | {"DYNSCAN_CACHE": tempfile.mkdtemp(dir=program.folder)}
    command = program.run_command(config, settings)
    deadline = time.monotonic() + limit
    peak = 0
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        while time.monotonic() < deadline:
            peak = max(peak, resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                messages = process.communicate(timeout=POLL_SECONDS)[1]
                break
        else:
            process.kill()  # Its compiler ends with it.
            return Wait(None, peak)
    if process.returncode != 0:
        raise RuntimeError(f"dynscan exited with {process.returncode}: {messages.strip()[:800]}")
    report = json.loads(program.report.read_text())
    return Wait(report["compile_seconds"], max(peak, report["peak_memory_bytes"]))


def run_first_compiles(program: Program, limit: float, record: Record) -> None:
    print_head(["First compile, with a cold cache", "Seconds", "Peak memory with the compiler's, MB"])
    for family in families(program):
        too_slow = False
        for title, (config, settings) in family.items():
            if too_slow:
                print_line([title, "not tried, as a smaller one did not finish", ""])
                continue
            try:
                wait = first_run(program, config, settings, limit)
            except (OSError, RuntimeError) as error:
                record.problems.append(f"{title}: {error}")
                print_line([title, "**failed**", ""])
                continue
            too_slow = wait.seconds is None
            seconds = f"unfinished after {limit:g}" if too_slow else f"{wait.seconds:.2f}"
            print_line([title, seconds, f"{wait.peak_bytes / 1e6:,.0f}"])
            record.add_to_part("compile", {"measure": title, "limit_seconds": limit, **asdict(wait)})
