"""`dynscan.run` gives what the command gives."""

import gc
import json
import logging
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scans import ROOT, command, echo, endless, logistic

import dynscan

EVERY_TYPE = """
system:
  type: map
  state: {x: 0.25, θ: 0.1}
  parameters: {α: 1.4, b: 0.3}
  equations: {x: 1 + θ - α*x^2, θ: b*x}
scan:
  α: [0.2, 1.0, 3]
  x: {from: 0, to: 0.5, points: 3}
orbit: {steps: 2000, transient: 1000}
analysis:
  statistics: [mean]
  period: {}
  attractors: {}
  density: {grid: {θ: {from: -1, to: 1, bins: 4}}}
  symbols: {partition: {L: x < 0, R: otherwise}, count: 8, sort: true}
"""


def assert_same(ours, theirs):
    assert ours.attrs.keys() == theirs.attrs.keys()
    xr.testing.assert_identical(ours.assign_attrs(created=""), theirs.assign_attrs(created=""))
    assert {name: ours[name].dtype for name in ours.variables} == {name: theirs[name].dtype for name in ours.variables}


def test_known_answers(backend, folder):
    scan = dynscan.run(logistic(), backend=backend)
    assert scan.period.values.tolist() == [1, 2, 4]
    assert scan.period.dtype == np.int32
    assert scan.lyapunov.sel(r=2.5).item() == pytest.approx(np.log(0.5))
    assert scan.attrs["backend"] == backend
    assert not list(folder.iterdir())


@pytest.mark.filterwarnings("ignore::dynscan.ScanWarning")
def test_memory_and_files_hold_the_commands_results(backend):
    Path("scan.yaml").write_text(EVERY_TYPE, encoding="utf-8")
    assert command("run", "scan.yaml", "--backend", backend).returncode == 0
    expected = dynscan.open("scan.h5").load()
    assert {"attractors_kind", "symbols", "density"} <= set(expected)
    for config in (EVERY_TYPE, "scan.yaml", Path("scan.yaml")):
        assert_same(dynscan.run(config, backend=backend), expected)
    assert_same(dynscan.run(EVERY_TYPE, output="ours.h5", backend=backend), expected)


@pytest.mark.filterwarnings("ignore::dynscan.ScanWarning")
@pytest.mark.parametrize("axes", [None, {"x": [0.25, 0.3]}])
def test_results_that_are_one_number_arrive_too(backend, axes):
    # The Dataset is built while the scan runs, so the orbit must outlast that.
    changes = {"scan": axes, "system.parameters.α": 1, "orbit.steps": 4e5, "analysis.bandcount": {}}
    scan = dynscan.run(EVERY_TYPE, set=changes, backend=backend)
    assert (scan.period == 4).all() and scan.bandcount == 4 and scan.attractor_count == 1 and scan.bundle_status == 1
    assert_same(scan, dynscan.run(EVERY_TYPE, set=changes, output="scan.h5", backend=backend))


def test_text_of_one_line_is_no_path():
    assert dynscan.run(json.dumps(logistic())).period.values.tolist() == [1, 2, 4]


def test_a_config_names_files_from_its_own_folder_and_a_dict_from_the_current_one(folder):
    (folder / "my {scans}: 1").mkdir()
    (folder / "my {scans}: 1/scan.yaml").write_text(json.dumps(echo(point={"file": "p.csv"})))
    (folder / "my {scans}: 1/p.csv").write_text("a,b\n3,4\n")
    (folder / "p.csv").write_text("a,b\n5,6\n")
    assert dynscan.run("my {scans}: 1/scan.yaml").last_states.values.ravel().tolist() == [3, 4]
    assert dynscan.run(echo(point={"file": Path("p.csv")})).last_states.values.ravel().tolist() == [5, 6]


def test_set_changes_adds_and_removes():
    config = logistic()
    scan = dynscan.run(config, set={"scan.r": [3.55], "orbit.steps": 1e4, "seed": 2**64 - 1, "analysis.lyapunov": None})
    assert scan.period.values.tolist() == [8]
    assert "lyapunov" not in scan
    assert "steps: 10000" in scan.attrs["config"] and f"seed: {2**64 - 1}" in scan.attrs["config"]
    assert config == logistic()
    assert dynscan.run(config, ["scan.r=[3.55]"]).period.values.tolist() == [8]


def test_the_configs_own_output_is_not_written(folder):
    dynscan.run(logistic() | {"output": "scan.h5"})
    assert not list(folder.iterdir())


def test_results_are_the_callers_own(backend):
    first = dynscan.run(echo(a=[1, 2]), backend=backend).last_states.values
    gc.collect()
    first[0] = -1
    for value in range(3, 20):
        assert dynscan.run(echo(a=[value, 0]), backend=backend).last_states[0, 0, 0] == value
    dynscan.release_caches()
    assert first.ravel().tolist() == [-1, -1, 2, 2]


def test_other_numbers_compile_nothing(monkeypatch):
    dynscan.run(logistic(), backend="cpu")
    monkeypatch.setenv("DYNSCAN_CXX", "/no/such/compiler")
    scan = dynscan.run(logistic([3.55, 2, 3.1], steps=5000), {"system.state.x": 0.4}, backend="cpu")
    assert scan.period.values.tolist() == [8, 1, 2]


def test_a_finished_output_is_kept_until_it_is_overwritten(caplog):
    kept = dynscan.run(logistic(), output="scan.h5")
    written = Path("scan.h5").read_bytes()
    with caplog.at_level(logging.INFO, "dynscan"):
        xr.testing.assert_identical(dynscan.run(logistic(), output="scan.h5"), kept)
    assert "complete" in caplog.text
    with pytest.raises(dynscan.ConfigError, match="orbit.steps is 2000 in the output"):
        dynscan.run(logistic(steps=3000), output="scan.h5")
    assert Path("scan.h5").read_bytes() == written
    assert dynscan.run(logistic([3.55, 2, 2]), output="scan.h5", overwrite=True).period.values.tolist() == [8, 1, 1]


def test_an_output_that_is_open_resumes(backend):
    Path("scan.yaml").write_text(json.dumps(logistic(steps=1e7)))
    assert command("run", "scan.yaml", "--time-limit", "1ms", "--backend", backend).returncode == 75
    unfinished = dynscan.open("scan.h5")
    assert unfinished.period.isnull().all()
    assert dynscan.run(logistic(steps=1e7), output="scan.h5").period.values.tolist() == [1, 2, 4]


def test_warnings_are_pythons_and_name_the_callers_line(capfd):
    config = logistic() | {"orbit": {"steps": 2000, "transient": 1000, "bound": 1e308}}
    config["system"]["equations"]["x"] = "sqrt(x - r)"
    with pytest.warns(dynscan.ScanWarning) as caught:
        dynscan.run(config)
    assert {warning.filename for warning in caught} == {__file__}
    assert all(warning.message.name for warning in caught)
    assert "sqrt" in str(caught[0].message)
    assert capfd.readouterr() == ("", "")


def test_a_progress_function_follows_a_run_and_can_stop_it(backend):
    calls = []
    dynscan.run(logistic(), backend=backend, progress=lambda *figures: calls.append(figures))
    assert calls[-1] == (3, 3)
    with pytest.raises(ZeroDivisionError):
        dynscan.run(endless(), backend=backend, progress=lambda done, total: total / done)


def test_the_version_is_the_commands():
    assert command("--version").stdout == f"dynscan {dynscan.__version__}\n"


def test_an_antgpu_config_takes_its_own_keys():
    config = ROOT / "configs/antgpu/pws_period.cfg"
    with pytest.raises(dynscan.ConfigError) as raised:
        dynscan.run(config, {"scan_iterations": "many"})
    assert str(raised.value) in command("run", config, "--set", "scan_iterations=many").stderr
