"""The part for finite elements: steady states on a square of 64² linear elements, and one of 512²."""

import time
from importlib.util import find_spec

import numpy as np

from .program import Program
from .record import Finding

CELLS = 64
LARGE = 512
# For each scan: its title, its equation, the range of its parameter `p`, and its points on the CPU.
SCANS = {
    "bratu": ("Bratu", "laplace(u) + p*exp(u)", (0.1, 6.5), 100),
    "convection": ("Convection", "laplace(u) - p*u_x + 1", (0.0, 20.0), 200),
}
GPU_POINTS = 4000


def measure_scan(program: Program, name: str, cells: int, points: int, repeats: int, with_peer: bool) -> Finding:
    title, equation, (first, last), _ = SCANS[name]
    values = np.linspace(first, last, points) if points > 1 else np.array([last])
    side = {"to": 1, "sites": cells + 1}
    system = {"type": "pde", "parameters": {"p": 0}, "domain": {"x": side, "y": side, "elements": "p1"}}
    system |= {"boundary": {"fixed": 0}, "state": {"u": 0}, "equations": {"u": equation}}
    analysis = {"probes": {"at": [[0.5, 0.5]]}}
    config = {"system": system, "scan": {"p": values.tolist()}, "orbit": {"steady": True}, "analysis": analysis}
    seconds = program.kernel_seconds(program.write_config(config), [], repeats)
    title = f"{title}, {points:,} of {cells}² linear elements: kernel seconds"
    if not with_peer:
        return Finding(title, seconds, f"{seconds:.3g}")

    from .skfem_peer import Square

    solve = getattr(Square(cells), name)
    started = time.perf_counter()
    centres = solve(values)
    baseline = time.perf_counter() - started
    difference = np.abs(program.read(["probes"])["probes"].ravel() - centres).max()
    if not difference < 1e-6:
        raise RuntimeError(f"{name} differs from scikit-fem by {difference:.1e}")
    text = f"{seconds:.3g} against {baseline:.3g} of scikit-fem: {baseline / seconds:.1f}×, within {difference:.0e}"
    return Finding(title, seconds, text, baseline)


def measure_elements(program: Program, scale: float, repeats: int, with_peers: bool) -> list[Finding]:
    on_gpu = program.backend == "cuda"
    with_peer = with_peers and not on_gpu and find_spec("skfem") is not None
    findings = []
    for name, (*_, cpu_points) in SCANS.items():
        points = max(2, round(scale * (GPU_POINTS if on_gpu else cpu_points)))
        findings.append(measure_scan(program, name, CELLS, points, repeats, with_peer))
    return [*findings, measure_scan(program, "convection", LARGE, 1, repeats, with_peer)]
