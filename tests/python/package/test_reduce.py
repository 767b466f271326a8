"""Samples and reductions in memory."""

import numpy as np
import pytest
import xarray as xr

import dynscan

CONFIG = {
    "system": {"type": "map", "state": {"x": 0}, "parameters": {"a": 0}, "equations": {"x": "a + normal()"}},
    "scan": {"point": {"sobol": 4, "ranges": {"a": np.array([0.0, 8.0])}}, "rep": {"realisations": 500}},
    "orbit": {"steps": 1},
    "analysis": {"last_states": {}},
    "reduce": {"over": "rep", "keep": True},
}


def test_reductions_agree_with_numpy_and_with_the_file(folder):
    kept = dynscan.run(CONFIG)
    assert kept.a.values.tolist() == [0, 4, 6, 2]
    assert kept.last_states_mean.values == pytest.approx(kept.last_states.mean("rep").values, abs=1e-14)
    assert kept.last_states_std.values == pytest.approx(kept.last_states.std("rep", ddof=1).values, abs=1e-14)
    for output in (None, folder / "reduced.h5"):
        reduced = dynscan.run(CONFIG, set={"reduce.keep": False}, output=output)
        assert "rep" not in reduced.dims and "status" not in reduced
        xr.testing.assert_equal(reduced.last_states_mean, kept.last_states_mean)
    whole = dynscan.run(CONFIG, set={"reduce": {"over": ["point", "rep"]}})
    assert whole.last_states_count.item() == 2000 and "a" not in whole.coords
