"""The part for `refine`: refined period atlases beside the dense ones, and beside a plain quadtree."""

import json

import numpy as np

from .agreement import Array
from .program import Program, call
from .record import Finding

START = 257
# The config, its axes, and the halvings from the coarsest grid.
ATLASES = (("pws_period", "a u", 6), ("henon_refined", "a b", 6), ("hindmarsh_rose", "current b", 3))


def doubled(cells: Array) -> Array:
    return cells.repeat(2, 0).repeat(2, 1)


def any_in_squares(flags: Array, side: int) -> Array:
    """For each square of that side which overlaps the array's inside, whether it holds a flag."""
    for _ in range(2):
        padded = np.pad(flags, ((1, 1), (0, 0)))
        flags = np.logical_or.reduce([padded[shift : len(padded) - side + 1 + shift] for shift in range(side)]).T
    return flags


def plain_quadtree(dense: Array) -> tuple[float, float]:
    """The shares computed and wrong, if each cell whose corners differ is split, with its eight neighbours."""
    stride = (len(dense) - 1) // (START - 1)
    values = dense[::stride, ::stride]
    known = np.ones(values.shape, bool)
    while stride > 1:
        first = values[:-1, :-1]
        mixed = (values[1:, 1:] != first) | (values[1:, :-1] != first) | (values[:-1, 1:] != first)
        earlier, known = known, any_in_squares(doubled(any_in_squares(mixed, 3)), 2)
        known[::2, ::2] |= earlier
        stride //= 2
        values = np.where(known, dense[::stride, ::stride], doubled(values)[:-1, :-1])
    return float(known.mean()), float((values != dense).mean())


def sized(axes: str, side: int) -> list[str]:
    return [f"scan.{axis}.points={side}" for axis in axes.split()]


def measure_atlases(program: Program, scale: float) -> list[Finding]:
    findings = []
    refine = f"refine={{by: period, start: {START}}}"
    for config, axes, halvings in ATLASES:
        side = (START - 1) * 2 ** max(1, halvings + round(np.log2(scale) / 2)) + 1
        seconds, periods = [], []
        for settings in ([refine, "refine=null", *sized(axes, side)], [refine, *sized(axes, side)]):
            program.compile_ahead(config, settings)
            report = program.run(config, settings)
            seconds.append(report["command_seconds"])
            periods.append(program.read(["period"])["period"].astype(np.int8))
        computed, wrong = plain_quadtree(periods[0])
        text = (
            f"{report['points_computed'] / side**2:.2%} computed and {np.mean(periods[0] != periods[1]):.1e} wrong, "
            f"against {computed:.2%} and {wrong:.1e}; whole command {seconds[1]:.2f} s, dense {seconds[0]:.2f} s"
        )
        findings.append(Finding(f"{config} at {side:,}², beside a plain quadtree", seconds[1], text, seconds[0]))
    return findings


def measure_large_atlas(program: Program, scale: float) -> list[Finding]:
    side = round(65_536 * scale**0.5) + 1
    report = program.run("henon_refined", sized("a b", side))
    audit = json.loads(call([program.path, "info", program.output, "--json"]))["refine"]
    text = (
        f"{report['command_seconds']:.1f} s, {report['kernel_seconds']:.2f} s in kernels, "
        f"{program.output.stat().st_size / 1e9:.1f} GB written, {report['peak_memory_bytes'] / 1e9:.1f} GB resident; "
        f"{audit['computed'] / side**2:.2%} computed, {audit['wrong']:,} of {audit['sampled']:,} audited were wrong"
    )
    return [Finding(f"henon_refined at {side:,}²", report["command_seconds"], text)]
