"""NumPy's arrays as the data of a network."""

from types import SimpleNamespace

import numpy as np
import pytest

import dynscan

NODES = 70
RANDOM = np.random.default_rng(3)
LINKS = RANDOM.random((NODES, NODES)) * (RANDOM.random((NODES, NODES)) < 0.3)
DRIVE = RANDOM.random(NODES)
CURVE = np.column_stack([np.linspace(-50, 50, 101) ** 3 / 2500, RANDOM.random(101)])


def network(links):
    data = {"A": links, "drive": {"values": DRIVE}, "f": CURVE}
    system = {"type": "network", "nodes": NODES, "data": data, "state": {"x": np.arange(NODES) / NODES}}
    equations = {"x": "drive + f(sum(j, A[i,j]*(x[j] - x)))"}
    return {"system": system | {"equations": equations}, "orbit": {"steps": 2}, "analysis": {"snapshots": {"count": 3}}}


def sparse(matrix):
    """As much of SciPy's coo_array as is needed."""
    row, col = matrix.nonzero()
    entries = SimpleNamespace(shape=matrix.shape, dtype=matrix.dtype, nnz=row.size, row=row, col=col)
    entries.data = matrix[row, col]
    return SimpleNamespace(tocoo=lambda: entries)


@pytest.mark.parametrize("links", [LINKS, np.asfortranarray(LINKS), sparse(LINKS)], ids=["C", "Fortran", "sparse"])
def test_arrays_give_what_numpy_computes_and_the_output_keeps_them(links, backend, folder):
    scan = dynscan.run(network(links), output="net.h5", backend=backend)
    x = np.arange(NODES) / NODES
    for found in scan.snapshots.isel(variable=0).transpose("snapshot", "node").values:
        np.testing.assert_allclose(found, x, rtol=1e-11)
        x = DRIVE + np.interp(LINKS @ x - LINKS.sum(axis=1) * x, *CURVE.T)
    assert dynscan.plot(scan, "snapshots").axes[0].get_xlabel() == "node"
    with pytest.raises(dynscan.ConfigError, match=r"system\.data\.A"):
        dynscan.run(network(2 * LINKS), output="net.h5", backend=backend)
