#!/usr/bin/env python3
"""Times scans through the real program beside baselines, checks that the answers agree, and prints Markdown.

Without names it runs every row and `fields`, and on the CPU also `threads`. The exit status is 1 if an
answer disagrees or something fails.

parts:
  start       the whole command for B.3, with a cold and a warm compile cache
  busy        the share of a long scan in which the device computes
  disk        the write rate of a scan that is bound by the disk, beside dd
  command     those three
  rings       the Kuramoto-Sivashinsky equation, beside a plain baseline
  life        the Game of Life, likewise
  gray-scott  one large field of that reaction, likewise
  networks    Kuramoto oscillators, all to all and through a dense or a sparse matrix, likewise
  fields      those four
  flowmap     the FTLE of a flow map on a mesh of a million points, in two and three dimensions
  jitcdde     the exponents of a delay equation on one core, beside jitcdde if that is installed
  ants        colonies of the two ant clustering models, beside a plain loop on one core
  elements    steady states by finite elements, on the CPU beside scikit-fem if that is installed
  labels      the cost of labelling attractors and of refining periods
  refine      three refined atlases, beside the dense ones and a plain quadtree
  atlas       a refined atlas of 65,537² periods, which needs 23 GB of disk
  explore     the explorer, for a view of 1024² Hénon periods; also in Chromium, if that and Selenium are installed
  overview    its first view of an output of 20 GB, raw and packed, which needs 40 GB of disk
  threads     one CPU thread against all physical cores
  ensembles   time and error of large ODE ensembles, on a GPU beside cubie if that is installed
  taylor      time and error of long orbits on one core, beside heyoka if that is installed
  gridded     the double gyre's FTLE from gridded data, on one core beside numbacs if that is installed
  compile     time and memory of a first compile, for small and large systems
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from bench.ants import measure_ants
from bench.elements import measure_elements
from bench.fields import Fields
from bench.first_compile import run_first_compiles
from bench.gridded import run_gridded
from bench.measure import Bench
from bench.parts import Parts
from bench.plain import PEAK, Plain
from bench.program import ROOT, Program, call, gpu_architecture
from bench.record import Record
from bench.row import PRECISIONS, Row
from bench.rows import ROWS
from bench.solvers import Contests, run_contests
from bench.table import Line, print_head, print_line

COMMAND = ("start", "busy", "disk")
ATLASES = ("refine", "atlas", "explore", "overview")
# The parts that share a table.
FINDINGS = (*COMMAND, *Fields.PARTS, "ants", "elements", "flowmap", "jitcdde", "labels", *ATLASES, "threads")
CONTESTS = ("ensembles", "taylor")
PARTS = {name: (name,) for name in (*FINDINGS, *CONTESTS, "gridded", "compile")} | {
    "command": COMMAND,
    "fields": Fields.PARTS,
}
DEVICES = {"cuda": "one GPU", "cpu": "one core"}
LEGEND = """Kernel times in ms on {device}, in {precisions} precision. Flows have no shortcuts.
The share of the peak is with shortcuts off. It is a lower bound: it counts only the fewest operations that a step
needs, and only orbits that do not diverge."""


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be positive")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    rows = "rows:\n" + "\n".join(f"  {row.name:22}{row.title}" for row in ROWS)
    parser = argparse.ArgumentParser(description=__doc__, epilog=rows, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="rows, patterns of rows such as 'B.*' or 'flow-*', and parts")
    add("--program", default=str(ROOT / "build" / "dynscan"))
    add("--backend", default="cuda", choices=["cuda", "cpu"])
    add("--precision", choices=[*PRECISIONS, "both"], help="default: both on the GPU, double on the CPU")
    add("--repeats", type=int, default=3, help="runs of which the median is taken; slow baselines run once")
    add("--scale", type=positive, default=1.0, help="a factor on the number of points")
    add("--no-baselines", action="store_true", help="time only dynscan")
    peers = "run other libraries where installed; default: yes, but JAX and diffrax only on the GPU"
    add("--peers", action=argparse.BooleanOptionalAction, help=peers)
    add("--arch", help="the GPU's architecture, such as sm_90; default: as nvidia-smi gives it")
    add("--busy-seconds", type=positive, default=60.0, help="the length of `busy`; default 60")
    add("--compile-seconds", type=positive, default=60.0, help="the limit for each scan of `compile`; default 60")
    add("--disk-gigabytes", type=positive, default=8.0, help="the size of `disk`; default 8")
    add("--folder", type=Path, help="where outputs go, and so the disk that is measured; default: $TMPDIR")
    add("--json", type=Path, metavar="FILE", help="write all figures here, anew after each row")
    arguments = parser.parse_args()

    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    for name in arguments.names:
        if name not in PARTS and not any(fnmatchcase(row.name, name) for row in ROWS):
            parser.error(f"no row or part is named {name}; --help lists them")
    on_gpu = arguments.backend == "cuda"
    precision = arguments.precision or ("both" if on_gpu else "double")
    arguments.precisions = PRECISIONS if precision == "both" else (precision,)
    arguments.names = arguments.names or ["*", "fields", *([] if on_gpu else ["threads"])]
    arguments.with_peers = not arguments.no_baselines and arguments.peers is not False
    arguments.with_jax = arguments.with_peers and (on_gpu or arguments.peers)
    return arguments


def chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    rows = []
    for row in ROWS:
        if not any(fnmatchcase(row.name, name) for name in arguments.names):
            continue
        if (arguments.backend == "cuda" or row.cpu_points) and set(row.precisions) & set(arguments.precisions):
            rows.append(row.sized(arguments.backend, arguments.scale))
        else:
            print(f"{row.name} is skipped: it is not meant for this back end or precision.")
    return rows


def installed_peers(rows: list[Row]) -> set[str]:
    # JAX would otherwise reserve most of the GPU's memory, which the other programs need.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    wanted = {row.peer[0] for row in rows if row.peer}
    missing = {package for package in wanted if not find_spec(package)}
    for package in sorted(missing):
        print(f"{package} is skipped: it is not installed.")
    return wanted - missing


def prepare_rows(arguments: argparse.Namespace, rows: list[Row], program: Program, pool: Executor) -> Plain:
    plain = Plain(program.backend, program.architecture, program.folder, pool)
    for precision in arguments.precisions:
        for row in (row for row in rows if precision in row.precisions):
            plain.build(*PEAK, precision)
            pool.submit(program.compile_ahead, row.config, row.settings(precision))
            if not arguments.no_baselines:
                plain.build(row.plain, row.orbit, precision)
    return plain


def run_rows(arguments: argparse.Namespace, rows: list[Row], program: Program, plain: Plain, record: Record) -> None:
    packages = installed_peers(rows) if arguments.with_jax else set()
    precisions = [each for each in arguments.precisions if any(each in row.precisions for row in rows)]
    peaks: dict[str, float] = record.data["peak"]
    for precision in precisions:
        try:
            peaks[precision] = plain.peak(precision)
            print(f"\nPeak, {precision}: {peaks[precision]:.3g} fused multiply-adds a second.")
        except (OSError, RuntimeError) as error:
            record.problems.append(f"peak, {precision}: {error}")
    print("\n" + LEGEND.format(precisions=" / ".join(precisions), device=DEVICES[program.backend]), flush=True)

    bench = Bench(program, plain, arguments.repeats, peaks, not arguments.no_baselines, packages)
    for row in rows:
        measured = {each: bench.measure(row, each) for each in precisions if each in row.precisions}
        line = Line(row, {each: measured.get(each) for each in precisions})
        cells = line.cells(bench.with_plain)
        if row is rows[0]:
            print_head(list(cells))
        print_line(cells.values())
        record.data["rows"][row.name] = {"points": row.points} | {key: asdict(each) for key, each in measured.items()}
        record.problems += [f"{row.name}, {key}: {text}" for key, each in measured.items() for text in each.problems]
        record.save()


def run_findings(arguments: argparse.Namespace, names: list[str], fields: Fields, record: Record) -> None:
    parts = Parts(fields.program, arguments.repeats, arguments.scale, arguments.busy_seconds, arguments.disk_gigabytes)
    print_head(["Measure", "Result"])
    for name in names:
        try:
            if name == "ants":
                findings = measure_ants(fields.program, arguments.repeats, arguments.scale)
            elif name == "elements":
                findings = measure_elements(fields.program, arguments.scale, arguments.repeats, arguments.with_peers)
            else:
                findings = fields.measure(name) if name in Fields.PARTS else getattr(parts, name)()
        except (OSError, RuntimeError) as error:
            record.problems.append(f"{name}: {error}")
            print_line([name, "**failed**"])
            continue
        for finding in findings:
            print_line([finding.measure, finding.text])
            record.add_to_part(name, asdict(finding))


def run(arguments: argparse.Namespace, rows: list[Row], parts: list[str], program: Program, record: Record) -> None:
    with ExitStack() as cleanup:
        # All is compiled side by side before anything is timed. A failure shows later, in the line that it concerns.
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            setup = Contests(program, arguments.repeats, arguments.scale, arguments.with_peers, pool, cleanup)
            contests = {name: getattr(setup, name)() for name in parts if name in CONTESTS}
            plain = prepare_rows(arguments, rows, program, pool)
            fields = Fields(program, parts, arguments.repeats, arguments.scale, pool)
        for name, lines in contests.items():
            run_contests(name, lines, record)
    if rows:
        run_rows(arguments, rows, program, plain, record)
    if findings := [name for name in parts if name in FINDINGS]:
        run_findings(arguments, findings, fields, record)
    if "gridded" in parts:
        run_gridded(program, arguments.repeats, arguments.scale, arguments.with_peers, record)
    if "compile" in parts:
        run_first_compiles(program, arguments.compile_seconds, record)


def main() -> int:
    arguments = parse_arguments()
    rows = chosen_rows(arguments)
    parts = list(dict.fromkeys(part for name in arguments.names for part in PARTS.get(name, ())))
    try:
        devices = call([arguments.program, "devices"]).strip()
        if arguments.backend == "cuda" and (rows or set(parts) - {"taylor", "threads"}):
            arguments.arch = arguments.arch or gpu_architecture()
        record = Record(arguments.json, devices=devices, backend=arguments.backend, scale=arguments.scale)
        record.save()
        scratch = tempfile.TemporaryDirectory(dir=arguments.folder)
    except (OSError, RuntimeError) as error:
        print(f"cannot start: {error}", file=sys.stderr)
        return 1
    print(f"```\n{devices}\n```\n", flush=True)
    with scratch as folder:
        program = Program(arguments.program, arguments.backend, Path(folder).resolve(), arguments.arch or "")
        run(arguments, rows, parts, program, record)
    record.save()
    for problem in record.problems:
        print(problem, file=sys.stderr)
    return 1 if record.problems else 0


if __name__ == "__main__":
    sys.exit(main())
