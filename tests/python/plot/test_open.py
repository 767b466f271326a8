"""`dynscan.open`."""

import os
import pickle
import shutil
import subprocess
import time
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from pictures import FIXTURES, Picture, command

from dynscan import dataset
from dynscan.errors import ConfigError
from dynscan.output.file import datasets_in
from dynscan.output.memory import contents_in_memory
from dynscan.plotting import plot


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.h5")), ids=lambda path: path.stem)
def test_every_fixture_has_the_files_values_where_they_are_computed(path: Path) -> None:
    scan = dataset.open(path)
    with h5py.File(path) as file:
        stored = {each.name[1:].replace("/", "_"): each[...] for each in datasets_in(file)}
    assert set(scan.variables) == set(stored)
    complete = all(stored[marker].all() for marker in ("status", "bundle_status") if marker in stored)
    for name, result in scan.data_vars.items():
        assert {"per", "long_name", "description"} <= set(result.attrs)
        if complete or name.endswith("status") or result.attrs["per"] == "mesh":
            assert result.dtype == stored[name].dtype
            np.testing.assert_array_equal(result.values, stored[name])
            continue
        done = stored["status" if result.attrs["per"] == "point" else "bundle_status"] != 0
        if name == "attractor":
            done &= np.expand_dims(stored["bundle_status"] != 0, tuple(range(stored["bundle_status"].ndim, done.ndim)))
        assert result.isnull().values[~done].all()
        np.testing.assert_array_equal(result.values[done], stored[name][done])


@pytest.mark.parametrize("name", ["map", "map_unfinished", "basins"])
def test_memory_gives_the_same_dataset_as_the_file(name: str) -> None:
    with h5py.File(FIXTURES / f"{name}.h5") as file:
        variables = {
            each.name[1:]: (
                [each.name[1:]] if each.is_scale else [scales[0].name[1:] for scales in each.dims],
                each[...],
                {key: each.attrs[key] for key in each.attrs if not key.isupper()},
            )
            for each in datasets_in(file)
        }
        built = dataset.from_memory(contents_in_memory(variables, dict(file.attrs)), complete="unfinished" not in name)
    xr.testing.assert_identical(built, dataset.open(FIXTURES / f"{name}.h5"))
    assert np.shares_memory(built.period.values, variables["period"][1]) == ("unfinished" not in name)


def test_every_kind_of_selection_reads_the_same_as_from_memory() -> None:
    path = FIXTURES / "map_unfinished.h5"
    loaded = dataset.open(path).load()
    points = xr.DataArray([1, 0, 1], dims="n")
    for selection in (
        {"x": [5, 0, 0, 3], "point": 0},
        {"x": slice(None, None, -2), "variable": [1], "sample": -1},
        {"x": points, "point": points},
        {"x": []},
    ):
        xr.testing.assert_identical(dataset.open(path).isel(selection), loaded.isel(selection))
    xr.testing.assert_identical(pickle.loads(pickle.dumps(dataset.open(path))), loaded)


def test_a_huge_scan_opens_lazily_while_it_runs_and_after_a_kill(twist: Path, tmp_path: Path) -> None:
    (tmp_path / "scan.yaml").write_text(twist.with_suffix(".yaml").read_text())
    axes = ["--set", "scan={p: {from: 0, to: 1, points: 1e10, endpoint: false}}", "--set", "analysis={period: {}}"]
    words = ["run", "scan.yaml", *axes, "--threads", "1", "--checkpoint-every", "0.1s"]
    job = subprocess.Popen([os.environ["DYNSCAN"], *words], cwd=tmp_path, stderr=subprocess.DEVNULL)
    try:
        while not (tmp_path / "scan.h5").exists() and job.poll() is None:
            time.sleep(0.05)
        scan = dataset.open(tmp_path / "scan.h5")
        while np.isnan(scan.period[0]) and job.poll() is None:
            time.sleep(0.05)
        assert scan.period[0] == 1
    finally:
        job.kill()
        job.wait()

    tracemalloc.start()
    scan = dataset.open(tmp_path / "scan.h5")
    assert scan.sizes == {"p": 10**10} and "period" in repr(scan)
    ends = scan.period.sel(p=[0.9, 1e-12], method="nearest")
    np.testing.assert_equal((ends.values, ends.p.values), ([np.nan, 1], [0.9, 0]))
    assert scan.isel(p=slice(None, None, -2)).rename(p="q").q[[0, -1]].values.tolist() == [1 - 1e-10, 1e-10]
    part = scan.sel(p=slice(0.25, None)).sel(p=slice(0.5, 0.5 + 2.5e-10))
    assert part.p.values.tolist() == pytest.approx([0.5, 0.5 + 1e-10, 0.5 + 2e-10], abs=1e-15)
    assert part.sel(p=0.5).period.isnull()
    with pytest.raises(KeyError):
        scan.sel(p=0.5 + 0.5e-10)
    picture = Picture(plot(scan.isel(p=slice(5 * 10**9, 5 * 10**9 + 2 * 10**7)), "period", dpi=40))
    assert picture.stretches("not computed") == [pytest.approx((0.5, 0.502), abs=1e-6)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6, "the periods alone are 40 GB"
    (tmp_path / "scan.h5").unlink()


def test_an_open_dataset_hinders_neither_a_resume_nor_other_readers(tmp_path: Path) -> None:
    shutil.copy(FIXTURES / "basins_unfinished.h5", tmp_path / "scan.h5")
    shutil.copytree(FIXTURES / "basins_unfinished.h5.restart", tmp_path / "scan.h5.restart")
    scan = dataset.open(tmp_path / "scan.h5")
    assert scan.period.isnull().any()
    assert command("run", FIXTURES / "basins.yaml", "-o", "scan.h5", cwd=tmp_path).returncode == 0
    with h5py.File(tmp_path / "scan.h5") as file:
        assert scan.period.values.tolist() == file["period"][...].tolist()
    assert dataset.open(tmp_path / "scan.h5").period.dtype == np.int32


@pytest.mark.parametrize(("name", "dtype"), [("map", np.int32), ("map_packed", np.int32), ("map_unfinished", float)])
def test_the_record_tells_whether_a_large_scan_is_complete(
    name: str, dtype: type, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(dataset, "MOST_MARKERS_READ", 0)
    assert dataset.open(FIXTURES / f"{name}.h5").period.dtype == dtype


def test_bad_files(tmp_path: Path) -> None:
    (tmp_path / "cut.h5").write_bytes((FIXTURES / "map.h5").read_bytes()[:3000])
    h5py.File(tmp_path / "other.h5", "w").close()
    with h5py.File(tmp_path / "newer.h5", "w") as file:
        file.attrs["format_version"] = 2
    for path, message in [
        (tmp_path / "absent.h5", "does not exist"),
        (tmp_path, "is a folder"),
        (FIXTURES / "map.yaml", "is not an HDF5 file"),
        (tmp_path / "cut.h5", "truncated"),
        (tmp_path / "other.h5", "is not an output of dynscan"),
        (tmp_path / "newer.h5", "has format 2"),
        (None, "takes the path of an output"),
    ]:
        with pytest.raises(ConfigError, match=message):
            dataset.open(path)


def test_a_replaced_file_is_not_read_as_the_old_one(tmp_path: Path) -> None:
    scan = dataset.open(shutil.copy(FIXTURES / "map.h5", tmp_path / "scan.h5"))
    shutil.copy(FIXTURES / "basins.h5", tmp_path / "scan.h5")
    with pytest.raises(ConfigError, match="has been replaced by another scan"):
        scan.period.load()
