"""The parts `ensembles` and `taylor`: the time and the error of dynscan beside those of other ODE solvers."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from .agreement import Array
from .cubie_peer import Cubie
from .ensembles import ENSEMBLES, LONG_ORBITS, Ensemble, median_difference
from .exact import exact_ends
from .heyoka_peer import Heyoka
from .program import Program
from .record import Record
from .table import number, print_head, print_line

TOLERANCES = (1e-8, 1e-10, 1e-13)
CPU_SHARE = 2**-8  # Of the points that `ensembles` has on a GPU.

# The seconds, and the last states at the points of the ensemble's sample.
Solution = tuple[float, Array]
Solve = Callable[[], Solution]


@dataclass(frozen=True)
class Contest:
    """A line of a table: one piece of work, and the solvers that do it."""

    title: str
    case: Ensemble
    exact: Future[Array]
    solvers: dict[str, Solve]


@cache
def cubie_for(name: str, scale: float, folder: Path) -> Cubie:
    return Cubie(name, ENSEMBLES[name].sized(scale), folder)


def solve_with_cubie(name: str, scale: float, folder: Path, repeats: int) -> Solution:
    """Runs in the ensemble's own process, which keeps the compiled solver."""
    solver = cubie_for(name, scale, folder)
    ends = solver.solve()[ENSEMBLES[name].sized(scale).sample()]
    return median(solver.device_seconds() for _ in range(repeats)), ends


@dataclass(frozen=True)
class Contests:
    """Sets up the lines of the tables. All is compiled once the pool has finished."""

    program: Program
    repeats: int
    scale: float
    with_peers: bool
    pool: Executor
    cleanup: ExitStack

    def installed(self, package: str) -> bool:
        found = self.with_peers and find_spec(package) is not None
        if self.with_peers and not found:
            print(f"{package} is skipped: it is not installed.")
        return found

    def with_dynscan(self, program: Program, case: Ensemble) -> Solve:
        config = program.write_config(case.config())
        self.pool.submit(program.compile_ahead, config, [])

        def solve() -> Solution:
            seconds = program.kernel_seconds(config, [], self.repeats)
            return seconds, program.read(["last_states"])["last_states"][case.sample(), 0]

        return solve

    def with_cubie(self, name: str) -> Solve:
        # cubie compiles in Python, so only processes can do that side by side.
        process = self.cleanup.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        solve = partial(solve_with_cubie, name, self.scale, self.program.folder)
        self.pool.submit(process.submit(solve, 1).result)
        return lambda: process.submit(solve, self.repeats).result()

    def with_heyoka(self, case: Ensemble) -> Solve:
        compiled = self.pool.submit(Heyoka, case)

        def solve() -> Solution:
            runs = [compiled.result().solve() for _ in range(self.repeats)]
            return median(seconds for seconds, _ in runs), runs[0][1][case.sample()]

        return solve

    def ensembles(self) -> list[Contest]:
        on_gpu = self.program.backend == "cuda"
        if self.with_peers and not on_gpu:
            print("cubie is skipped: it runs only on a GPU.")
        with_cubie = on_gpu and self.installed("cubie")
        contests = []
        for name, full in ENSEMBLES.items():
            case = full.sized(self.scale * (1 if on_gpu else CPU_SHARE))
            solvers = {"dynscan": self.with_dynscan(self.program, case)}
            if with_cubie:
                solvers["cubie"] = self.with_cubie(name)
            contests.append(Contest(name, case, self.pool.submit(exact_ends, case), solvers))
        return contests

    def taylor(self) -> list[Contest]:
        program = replace(self.program, backend="cpu")
        with_heyoka = self.installed("heyoka")
        contests = []
        for name, full in LONG_ORBITS.items():
            exact = self.pool.submit(exact_ends, full.sized(self.scale))
            for tolerance in TOLERANCES:
                case = replace(full.sized(self.scale), steps={"rtol": tolerance, "atol": tolerance})
                solvers = {each: self.with_dynscan(program, replace(case, method=each)) for each in ("tsit5", "taylor")}
                if with_heyoka:
                    solvers["heyoka"] = self.with_heyoka(case)
                title = f"{name} to time {case.time:,}, tolerance {tolerance:g}, one core"
                contests.append(Contest(title, case, exact, solvers))
        return contests


def run_contests(part: str, contests: list[Contest], record: Record) -> None:
    """A solver's failure shows in its own cell, and the others go on."""
    print("\nKernel times in ms, each with the median error of the last states against a near-exact solution.")
    print_head(["Ensemble", "Orbits", *contests[0].solvers])
    for contest in contests:
        cells = []
        figures: dict[str, dict[str, float]] = {"seconds": {}, "error": {}}
        for who, solve in contest.solvers.items():
            try:
                seconds, ends = solve()
                error = median_difference(ends, contest.exact.result())
            except Exception as failure:
                record.problems.append(f"{contest.title}, {who}: {type(failure).__name__}: {failure}")
                cells.append("**failed**")
                continue
            figures["seconds"][who], figures["error"][who] = seconds, error
            cells.append(f"{number(1e3 * seconds)} at {error:.1e}")
            if not error <= contest.case.agreement:
                record.problems.append(f"{contest.title}, {who}: the error is above {contest.case.agreement:g}")
                cells[-1] += " **too large**"
        print_line([contest.title, f"{contest.case.points:,}", *cells])
        record.add_to_part(part, {"measure": contest.title, "points": contest.case.points, **figures})
