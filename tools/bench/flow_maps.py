"""The part `flowmap`: the FTLE of a linear map on meshes of growing size, from text files."""

import itertools
from pathlib import Path

import numpy as np

from .agreement import Array
from .program import Program
from .record import Finding

MATRIX = np.array([[1.0, 2, 0], [0, 1, 3], [1, 0, 1]])


def grid_mesh(dimension: int, side: int) -> tuple[Array, Array]:
    """The points of the unit square or cube, and the triangles or tetrahedra that its cells are cut into."""
    indices = np.indices((side,) * dimension).reshape(dimension, -1).T
    firsts = np.flatnonzero((indices < side - 1).all(axis=1)).astype(np.int32)
    paths = [np.cumsum([0, *steps]) for steps in itertools.permutations(side ** np.arange(dimension))]
    return indices / (side - 1), (firsts[:, None, None] + np.array(paths, np.int32)).reshape(-1, dimension + 1)


def save_text(path: Path, rows: Array, counted: bool) -> dict[str, str]:
    with path.open("w") as file:
        file.write(f"{len(rows)}\n" if counted else "")
        for block in np.array_split(rows.ravel(), 1 + rows.size // 10**6):
            file.write("\n".join(map(str, block.tolist())) + "\n")
    return {"file": str(path)}


def measure_flow_map(program: Program, dimension: int, points: float) -> Finding:
    starts, faces = grid_mesh(dimension, max(2, round(points ** (1 / dimension))))
    matrix = MATRIX[:dimension, :dimension]
    inputs = {"coords": starts, "faces": faces, "flowmap": starts @ matrix.T}
    data = {name: save_text(program.folder / f"{name}.txt", rows, name != "flowmap") for name, rows in inputs.items()}
    config = {"system": {"type": "flowmap", "data": data}, "orbit": {"time": 1}, "analysis": {"ftle": {}}}
    # The first run compiles.
    report = [program.run(program.write_config(config), []) for _ in range(2)][-1]
    if not np.allclose(program.read(["ftle"])["ftle"], np.log(np.linalg.norm(matrix, 2)), rtol=0, atol=1e-9):
        raise RuntimeError("the exponents are wrong")
    return Finding(
        f"FTLE of a flow map, {len(starts):,} points in {dimension}-D",
        report["kernel_seconds"],
        f"kernel {1e3 * report['kernel_seconds']:.3g} ms, whole command {report['command_seconds']:.3g} s, "
        f"{report['peak_memory_bytes'] / 1e6:,.0f} MB",
    )
