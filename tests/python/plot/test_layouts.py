"""Results whose every value is known, because the tests write them."""

import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
from pictures import Picture, panels, write

from dynscan.plotting import reading


def test_basins_with_their_marks_and_borders(tmp_path: Path) -> None:
    labels = np.array([[0, 0], [1, -1], [-2, -3]], np.int32)
    path = write(
        tmp_path / "basins.h5",
        {"a": [1.0, 2, 3], "x": [0.0, 1, 2], "y": [5.0, 6]},
        {"attractor": ("a x y", labels), "status": ("a x y", 1), "bundle_status": ("a", [1, 1, 0])},
    )
    with h5py.File(path, "r+") as file:
        file["attractors/period"] = [1, 2]
    picture = Picture(path, "--borders")
    assert picture.caption == "a = 2"
    found = [picture.entry(x, y) for x in (0, 1, 2) for y in (5, 6)]
    assert found == ["0", "0", "1", "diverged", "not settled", "past the cap"]
    segments = {
        line.get_color(): (line.get_xydata() * (3, 2)).reshape(-1, 3, 2)[:, :2].round(9).tolist()
        for line in picture.axes.lines
    }
    assert segments == {
        "black": [[[1, 0], [1, 2]], [[2, 1], [2, 2]], [[1, 1], [2, 1]]],
        "silver": [[[2, 0], [2, 1]], [[2, 1], [3, 1]]],
    }, "the orbits that have not settled are black"
    assert Picture(path, "--at", "a=3").entry(0, 5) == "not computed"


def test_statuses_hide_only_the_values_that_they_void(tmp_path: Path) -> None:
    results = {
        "status": ("a b", np.arange(6)[:, None]),
        "period": ("a b", np.array([0, 3, -1, -1, 2, -2])[:, None]),
        "novelty": ("a b", np.array([0, 1, np.nan, 3, 4, 5])[:, None]),
    }
    path = write(tmp_path / "statuses.h5", {"a": np.arange(6.0), "b": [0.0, 1]}, results)
    period, novelty = Picture(path, "period"), Picture(path, "novelty")
    expected = ["not computed", "3", "diverged", "gave up", "unstable cycle", "no crossing"]
    assert [period.entry(a, 0) for a in range(6)] == expected
    assert [novelty.value(a, 0) for a in (1, 3, 5)] == pytest.approx([1, 3, 5], abs=0.05)


def test_errors_are_a_band_round_the_exponent(tmp_path: Path) -> None:
    results = {"status": ("a", 1), "lyapunov": ("a exponent", [[1.0], [2]]), "lyapunov_error": ("a exponent", 0.25)}
    picture = Picture(write(tmp_path / "errors.h5", {"a": [3.0, 4], "exponent": [0]}, results))
    corners = set(map(tuple, picture.axes.collections[0].get_paths()[0].vertices.tolist()))
    assert corners == {(3, 0.75), (3, 1.25), (4, 1.75), (4, 2.25)}


def test_a_space_time_diagram_and_a_spectrum(tmp_path: Path) -> None:
    x, time, length = np.arange(8) / 4, 10 + np.arange(5) / 2, np.array([1.0, 2, 3])
    scales = {"L": length, "snapshot": np.arange(5), "x": x, "wavenumber": np.arange(4), "variable": ["u", "v"]}
    results = {
        "status": ("L", 1),
        "snapshots": ("L snapshot x variable", (time[:, None] + x)[..., None] * [1, -1]),
        "snapshot_times": ("L snapshot", time),
        "spectrum": ("L wavenumber variable", (length[:, None] * 0.1 ** np.arange(4))[..., None]),
    }
    path = write(tmp_path / "pde.h5", scales, results, sites=("x",))
    picture = Picture(path, "snapshots", "--at", "variable=v")
    assert (picture.labels, picture.caption) == (("x", "time"), "L = 2")
    assert picture.value(0.5, 11.5) == pytest.approx(-12, abs=0.05)
    assert Picture(path, "spectrum").value(3, 2) == pytest.approx(0.03, rel=0.1)
    (curves,) = panels(path, "spectrum", "--at", "L=1")
    assert curves.get_yscale() == "log"
    assert curves.lines[0].get_ydata() == pytest.approx([1, 0.1, 0.01, 0.001])


def test_a_slice_of_the_last_field_of_bits(tmp_path: Path) -> None:
    cells = np.zeros((2, 4, 3, 5, 1), np.uint8)
    cells[1, 3, 1, 2] = cells[0, 0, 0, 2] = 1
    scales = {"snapshot": [0, 1], "i": np.arange(4), "j": np.arange(3), "k": np.arange(5), "variable": ["c"]}
    results = {
        "status": ("", 1),
        "snapshots": ("snapshot i j k variable", cells),
        "snapshot_times": ("snapshot", [0, 50]),
    }
    picture = Picture(write(tmp_path / "bits.h5", scales, results, sites=("i", "j", "k")))
    assert picture.caption == "snapshot 1, k = 2; time 50"
    assert [(i, j) for i in range(4) for j in range(3) if picture.entry(i, j) == "1"] == [(3, 1)]


def test_no_count_of_a_fine_density_is_lost(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "PIECE_BYTES", 50_000)
    counts = np.random.default_rng(1).integers(1, 100, (40_000, 3), np.uint64)
    scales = {"x_bin": np.arange(40_000) + 0.5, "y_bin": [0.5, 1.5, 2.5], "a": [1.0, 2]}
    path = write(tmp_path / "fine.h5", scales, {"bundle_status": ("a", 1), "density": ("a x_bin y_bin", counts)})
    x, y = Picture(path, "--at", "a=1", "--at", "y=1.5").dots().T
    assert x == pytest.approx(np.arange(1, 40_000, 2))
    assert y.tolist() == counts[:, 1].reshape(-1, 2).mean(axis=1).tolist()
    projected = Picture(path, "--at", "x=0:4", "--range", "1:300")
    assert projected.caption == "summed over y"
    assert projected.value(1, 2.5) == pytest.approx(counts[2].sum(), rel=0.05)


def test_a_huge_axis_is_sampled_and_never_averaged(tmp_path: Path) -> None:
    size = 2 * 10**7
    with h5py.File(path := tmp_path / "huge.h5", "w") as file:
        file.attrs["format_version"] = 1
        file["b"] = [0.0, 1]
        file.create_dataset("a", (size,), float).attrs.update({"from": 1, "to": 3, "intervals": size})
        for name, dtype in (("status", np.uint8), ("period", np.int32)):
            file.create_dataset(name, (2, size), dtype, chunks=(1, 10**4))
            for axis, scale in enumerate("ba"):
                file[scale].make_scale(scale)
                file[name].dims[axis].attach_scale(file[scale])
        file["status"][0, : size // 20] = 1
        file["period"][0, : size // 20] = np.resize([2, 2, 2, 8, 8], size // 20)
    tracemalloc.start()
    picture = Picture(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6, "the periods alone are 160 MB"
    assert picture.caption == "1 in 9,766 points along a"
    assert list(picture.legend) == ["2", "8", "not computed"]
    assert picture.entry(0, 1.05) in ("2", "8")
    assert picture.entry(0, 1.15) == "not computed"
    assert Picture(path, "--at", "a=1.0000003").caption == "a = 1.0000003"
    assert Picture(path, "--at", "b=0", "--at", "a=1.0000002:1.0000005").dots()[:, 1].tolist() == [2, 8, 8, 2]
