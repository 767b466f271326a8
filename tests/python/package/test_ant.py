"""AnT's configs, run from Python."""

import numpy as np
from scans import ROOT

import dynscan

EXAMPLE = ROOT / "configs/ant"


def test_an_ant_config_runs_with_its_system_file(tmp_path):
    few = {"scan.item[0].points": 3, "scan.item[1].points": 2, "scan.item[1].max": 0.5}
    result = dynscan.run(EXAMPLE / "two_slopes.ant", few, tmp_path / "scan.h5", system=EXAMPLE / "two_slopes.cpp")
    assert result["period"].transpose("slope", "offset").values.tolist() == [[1, 2, 1], [1, 2, 1]]
    assert np.loadtxt(tmp_path / "period.tna")[:, 2].tolist() == [1, 2, 1, 1, 2, 1]
