"""Refining, reusing and matching, in memory and in a file."""

import numpy as np
import pytest
import xarray as xr

import dynscan

HENON = {
    "type": "map",
    "state": {"x": 0.1, "y": 0.1},
    "parameters": {"a": 1.4, "b": 0.3},
    "equations": {"x": "1 + y - a*x^2", "y": "b*x"},
}
PLANE = {
    "system": HENON,
    "scan": {"a": {"from": 0, "to": 2, "points": 129}, "b": {"from": 0, "to": 0.5, "points": 65}},
    "orbit": {"steps": 500},
    "analysis": {"period": {"max": 8}},
    "refine": {"by": "period", "start": 17},
}
BASINS = {
    "system": HENON,
    "scan": {"a": [1.0, 1.066], "x": {"from": -2, "to": 2, "points": 60}, "y": {"from": -1, "to": 1, "points": 50}},
    "orbit": {"steps": 10000},
    "analysis": {"attractors": {"match": True, "entropy": {"box": 5}}},
    "refine": {"by": "attractor", "start": 12},
}


@pytest.mark.parametrize("config", [PLANE, BASINS], ids=["plane", "basins"])
def test_a_refined_scan_is_the_same_in_memory_and_in_a_file(config, backend):
    shown = []
    kept = dynscan.run(config, backend=backend, progress=lambda done, total: shown.append(done / total))
    stored = dynscan.run(config, backend=backend, output="refined.h5")
    xr.testing.assert_equal(kept, stored)
    assert shown == sorted(shown) and shown[-1] == 1
    assert kept.audit_inferred == stored.audit_inferred == np.count_nonzero(kept.status == 7) > 0
    assert kept.audit_sampled == stored.audit_sampled > 0


def test_a_run_into_memory_reuses_a_file(backend):
    dense = {key: value for key, value in PLANE.items() if key != "refine"}
    dynscan.run(dense, set={"scan.a.points": 65}, backend=backend, output="old.h5")
    xr.testing.assert_equal(dynscan.run(dense, backend=backend, reuse="old.h5"), dynscan.run(dense, backend=backend))
    with pytest.warns(dynscan.ScanWarning, match="nothing is reused"):
        dynscan.run(dense, set={"orbit.steps": 400}, backend=backend, reuse="old.h5")
    with pytest.raises(dynscan.ConfigError, match="missing"):
        dynscan.run(dense, reuse="missing.h5")
