"""Outputs as users open them."""

import os
import subprocess

import numpy as np
import pytest
import xarray as xr

ENGINES = ["netcdf4", "h5netcdf"]
CONFIG = """
system:
  type: map
  state: {x: 0.25, θ: 0.1}
  parameters: {α: 1.4, b: 0.3}
  equations: {x: 1 + θ - α*x^2, θ: b*x}
scan:
  α: [0.2, 1.0]
  x: {from: 0, to: 0.5, points: 3}
orbit: {steps: 2000, transient: 1000}
analysis:
  statistics: [mean]
  period: {}
  lyapunov: {}
  density: {grid: {θ: {from: -1, to: 1, bins: 4}}}
  symbols: {partition: {L: x < 0, R: otherwise}, count: 8, sort: true}
"""


@pytest.fixture
def dynscan(tmp_path):
    (tmp_path / "scan.yaml").write_text(CONFIG, encoding="utf-8")

    def call(*arguments, code=0):
        assert subprocess.run([os.environ["DYNSCAN"], *arguments], cwd=tmp_path, check=False).returncode == code
        return tmp_path

    return call


@pytest.mark.parametrize("engine", ENGINES)
def test_results_have_labelled_axes(dynscan, engine):
    dynscan("run", "scan.yaml")
    folder = dynscan("pack", "scan.h5", "-o", "packed.h5")
    with (
        xr.open_dataset(folder / "scan.h5", engine=engine) as data,
        xr.open_dataset(folder / "packed.h5", engine=engine) as packed,
    ):
        assert data["period"].dims == ("α", "x")
        assert data["period"].sel({"α": 1.0, "x": 0.25}) == 4
        assert data["mean"].sel({"α": 0.2, "x": 0, "variable": "x"}) == pytest.approx((np.sqrt(1.29) - 0.7) / 0.4)
        assert data["lyapunov"].sum("exponent").values == pytest.approx(np.log(0.3))
        assert data["density"].sel({"α": 0.2, "θ_bin": 0.25}) == 3000
        assert data["symbols"].values.astype(str).tolist() == [["R"] * 3, ["LRLR"] * 3]
        assert data.attrs["format_version"] == 1
        assert "tolerance: auto" in data.attrs["config"]
        xr.testing.assert_equal(data, packed)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_table_gives_coordinates(dynscan, tmp_path, engine):
    (tmp_path / "points.csv").write_text("α,b\n0.2,0.1\n1.0,0.3\n", encoding="utf-8")
    dynscan("run", "scan.yaml", "--set", "scan={point: {file: points.csv}}")
    with xr.open_dataset(tmp_path / "scan.h5", engine=engine) as data:
        assert data["period"].values.tolist() == [1, 4]
        assert data["period"].coords["b"].values.tolist() == [0.1, 0.3]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_huge_unfinished_output_opens(dynscan, engine):
    folder = dynscan("run", "scan.yaml", "--set", "scan.x.points=1e10", "--time-limit", "1ms", code=75)
    # This engine reads all strings when it opens a file; docs/reference/format.md gives the way round.
    left_out = ["symbols"] if engine == "netcdf4" else []
    with xr.open_dataset(folder / "scan.h5", engine=engine, drop_variables=left_out) as data:
        assert data.sizes["x"] == 10**10
        assert data["status"][1, -3:].values.tolist() == [0, 0, 0]
        assert data["bundle_status"].values.tolist() == [0, 0]
    (folder / "scan.h5").unlink()
