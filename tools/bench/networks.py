"""The cases for networks: configs/kuramoto.yaml with three kinds of coupling."""

from pathlib import Path

import numpy as np

from .case import FIRST_AND_LAST, LARGEST_DIFFERENCE, Case
from .row import PRECISIONS

DT = 0.01
SMALL = 200  # The nodes of native/networks.cu's small networks.
LINKS = 16  # For each node of the large one.


def dense_matrix(folder: Path) -> Path:
    weights = 2 * np.random.default_rng(1).random((SMALL, SMALL))
    np.save(folder / "dense.npy", weights)
    weights.tofile(folder / "dense.bin")
    return folder / "dense.npy"


def sparse_matrix(folder: Path, nodes: int) -> Path:
    """A random graph, whose nodes differ in their number of links."""
    random = np.random.default_rng(1)
    rows, columns = np.divmod(np.unique(random.integers(nodes**2, size=LINKS * nodes)), nodes)
    entries = np.column_stack([rows, columns, np.round(2 * random.random(rows.size), 3) + 0.125])
    entries.tofile(folder / "sparse.bin")
    header = f"%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {rows.size}"
    np.savetxt(folder / "sparse.mtx", entries + np.array([1, 1, 0]), "%d %d %.17g", header=header, comments="")
    return folder / "sparse.mtx"


def oscillators(kind: str, title: str, nodes: int, count: int, steps: int, precision: str, matrix: Path | None) -> Case:
    changes = [f"system.nodes={nodes}", "system.record=null", f"scan.K={{from: 1.5, to: 2.5, points: {count}}}"]
    changes += [f"orbit={{time: {steps * DT}, dt: {DT}}}", FIRST_AND_LAST]
    changes.append("system.state.theta=uniform()")  # From near synchrony, rounding errors do not grow.
    arguments = [kind, str(count), str(steps), str(DT), str(nodes), str(matrix.with_suffix(".bin") if matrix else "")]
    if matrix:
        divisor = nodes if nodes == SMALL else LINKS
        rate = f"omega + K/{divisor}*sum(j, A[i,j]*sin(theta[j] - theta))"
        changes += [f"system.data={{A: {{file: '{matrix}'}}}}", f"system.equations.theta={rate}"]
    title = f"Kuramoto, {count:,} of {nodes:,} nodes, {title}, {steps:,} steps, {precision}: kernel ms"
    difference = LARGEST_DIFFERENCE[precision]
    return Case(title, "kuramoto", precision, changes, arguments, None, difference, None, "networks", "K", 2 * np.pi)


def network_cases(folder: Path, on_gpu: bool, scale: float) -> list[Case]:
    def scaled(gpu: int, cpu: int) -> int:
        return max(1, round(scale * (gpu if on_gpu else cpu)))

    nodes = 100_000
    dense, sparse = dense_matrix(folder), sparse_matrix(folder, nodes)
    kinds = [
        ("mean-field", "all to all", SMALL, scaled(10_000, 50), 1000, None),
        ("dense", "dense matrix", SMALL, scaled(10_000, 50), 100, dense),
        ("sparse", "sparse matrix", nodes, 1, 1000 if on_gpu else 20, sparse),
    ]
    return [oscillators(*kind[:-1], precision, kind[-1]) for kind in kinds for precision in PRECISIONS]
