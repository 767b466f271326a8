"""netCDF files as oceanographers get them, read by the command.

DYNSCAN_WINDS may name a folder with storm/U500storm.cdf and V500storm.cdf from NCAR's geocat-datafiles, and
winds/uwnd_mean.nc and vwnd_mean.nc from windspharm.
"""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import netCDF4
import numpy as np
import pytest

TIMES, LATS, LONS = np.array([0.0, 6, 18]), np.array([30.0, 20, 15, 0]), np.arange(-180.0, 180, 30)
PLACES = [(3, 25, -170), (18, 0, 150), (7, 17, 10)]


def dynscan(*words):
    return subprocess.run([os.environ["DYNSCAN"], *words], capture_output=True, text=True, check=False)


@functools.cache
def reads_netcdf():
    return "built without the netCDF library" not in run("u.nc", PLACES).stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("u.nc")
    if not reads_netcdf():
        pytest.skip("this build reads no netCDF files")


def field(time, lat, lon):
    return time + 2.0 * lat + lon / 10


def write(name, times=TIMES, lons=LONS, units="hours since 2000-01-01", numbers=None, kind="NETCDF4", **options):
    """`numbers` are the times as the file has them. `stored` turns the values into what the file has."""
    dtype, stored = options.pop("dtype", "f8"), options.pop("stored", lambda values: values)
    with netCDF4.Dataset(name, "w", format=kind) as file:
        axes = {"time": times if numbers is None else numbers, "depth": [0.494], "lat": LATS, "x": lons}
        for axis, nodes in axes.items():
            file.createDimension(axis, None if axis == "time" else len(nodes))
            file.createVariable(axis, "f8" if axis == "time" else "f4", (axis,))[:] = nodes
        file["time"].units, file["x"].units = units, "degrees_east"
        u = file.createVariable("u", dtype, tuple(axes), fill_value=options.pop("fill", None), zlib=kind == "NETCDF4")
        u.set_auto_maskandscale(False)
        u.setncatts(options)
        u[:] = stored(field(*np.meshgrid(times, LATS, lons, indexing="ij")))[:, None]


def run(file, places, *changes):
    system = {"type": "map", "state": {"x": 0}, "parameters": dict.fromkeys("abc", 0), "data": {"u": {"file": file}}}
    config = {
        "system": system | {"equations": {"x": "u(a, 0.494, b, c)"}},
        "scan": {"point": dict(zip("abc", zip(*places, strict=True), strict=True))},
        "orbit": {"steps": 1},
        "analysis": {"last_states": {"count": 1}},
    }
    Path("scan.yaml").write_text(json.dumps(config), encoding="utf-8")
    return dynscan("run", "scan.yaml", "--backend", "cpu", "--overwrite", *(f"--set={change}" for change in changes))


def result(name):
    with netCDF4.Dataset("scan.h5") as output:
        output.set_auto_mask(False)
        return output[name][:].ravel()


def values_at(file, places, *changes):
    done = run(file, places, *changes)
    assert done.returncode == 0, done.stderr
    return result("last_states")


def refusal(file, *changes):
    done = run(file, PLACES, *changes)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_each_format_is_read_whole_and_refused_when_cut_short(kind):
    write("u.nc", kind=kind)
    np.testing.assert_allclose(values_at("u.nc", PLACES), [field(*place) for place in PLACES], rtol=1e-14)
    whole = Path("u.nc").read_bytes()
    for size in (len(whole) - 1, len(whole) // 2, 100):
        Path("u.nc").write_bytes(whole[:size])
        assert "u.nc cannot be read: it is cut short" in refusal("u.nc")


def test_longitudes_wrap_only_where_they_go_round():
    across = (field(0, 0, 150) + field(0, 0, -180)) / 2
    np.testing.assert_allclose(values_at("u.nc", [(0, 0, 165), (0, 0, 190), (0, 0, -730)]), [across, -17, -1])
    write("u.nc", lons=np.array([150.0, 170, -170, -150]))
    np.testing.assert_allclose(values_at("u.nc", [(0, 0, 160), (0, 0, 200), (0, 0, 0)]), [16, -16, np.nan])


@pytest.mark.parametrize(
    ("options", "marked"),
    [
        ({"fill": -32000}, -32000),
        ({}, netCDF4.default_fillvals["i2"]),
        ({"missing_value": np.int16([7777, 8888])}, 8888),
        ({"valid_range": np.int16([-9000, 9000])}, 9001),
        ({"valid_max": np.float32(200)}, -20000),
    ],
)
def test_packed_integers_are_unpacked_and_each_kind_of_gap_is_missing(options, marked):
    def stored(values):
        packed = np.round((values - 10) / -0.01)
        packed[1, 2, 6] = marked
        return packed

    write("u.nc", dtype="i2", stored=stored, scale_factor=-0.01, add_offset=10.0, **options)
    np.testing.assert_allclose(values_at("u.nc", PLACES), [field(*PLACES[0]), field(*PLACES[1]), np.nan])
    assert list(result("status")) == [1, 1, 6]


def test_unsigned_bytes_and_floats_with_a_double_for_their_missing_value():
    write("u.nc", dtype="i1", stored=lambda values: (values + 120).astype("u1").view("i1"), _Unsigned="true")
    np.testing.assert_allclose(values_at("u.nc", PLACES), [field(*place) + 120 for place in PLACES])
    write("u.nc", dtype="f4", stored=lambda values: np.where(values < -10, 1e20, values))
    with netCDF4.Dataset("u.nc", "a") as file:
        file["u"].setncattr("missing_value", 1e20)
    np.testing.assert_allclose(values_at("u.nc", [(0, 0, -170), (0, 0, 30)]), [np.nan, 3])


def test_a_series_is_joined_by_its_times_and_only_the_needed_files_count():
    Path("days").mkdir()
    write("days/c.nc", times=np.array([0.0, 6]))
    late = np.array([6.0, 30])
    packing = {"dtype": "i2", "stored": lambda values: values * 2, "scale_factor": 0.5}
    write("days/a.nc", times=late, numbers=late * 3600 - 21600, units="seconds since 2000-01-01T07:00+01:00", **packing)
    # The standard calendar is the Julian one before 1582.
    write("days/b.nc", times=np.array([48.0]), numbers=[730123], units="days since 1-1-1 00:00:0.0")
    places = [(3, 25, -170), (20, 0, 150), (45, 17, 10)]
    for files in ("days/*.nc", ["days/b.nc", "days/[ac].nc"]):
        np.testing.assert_allclose(values_at(files, places), [field(*place) for place in places], rtol=1e-14)
    values_at("days/*.nc", [(31, 0, 0), (40, 0, 0)])
    references = json.loads(dynscan("info", "scan.h5", "--json").stdout)["references"]
    assert [each["name"] for each in references] == ["days/a.nc", "days/b.nc"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lons": LONS + 1}, "one has x = -180 where the other has -179"),
        ({"lons": LONS[1:]}, "x: 12), and the other"),
        ({"units": "months since 2000-01-01"}, "cannot be converted"),
        ({"numbers": [18, 20, 21]}, "both have time = 18, with different values"),
        ({"scale_factor": 0.0}, "cannot unpack it"),
        ({"numbers": [30, np.nan, 40]}, "has missing values, but holds coordinates"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(options, cause):
    write("other.nc", times=TIMES + 24, **options)
    assert cause in refusal(["u.nc", "other.nc"])


def test_other_files_and_mistakes_are_named():
    assert "has no variable 'uu'; did you mean 'u'?" in refusal("u.nc", "system.data.u.variable=uu")
    assert "No such file" in refusal("absent.nc")
    os.mkfifo("pipe.nc")
    assert "not a plain file" in refusal("pipe.nc")
    for content, cause in [(b"", "is empty"), (b"<html>", "not a netCDF file"), (b"CDF\1" + b"\7" * 99, "damaged")]:
        Path("bad.nc").write_bytes(content)
        assert cause in refusal("bad.nc")
    with netCDF4.Dataset("u.nc", "a") as file:
        file.renameVariable("lat", "phi")
    assert "no coordinates for the dimension lat" in refusal("u.nc")
    assert values_at("u.nc", PLACES, "system.data.u.coordinates={lat: phi}")[1] == field(*PLACES[1])


def test_data_beyond_any_memory_are_refused_with_their_size_unless_a_part_will_do():
    with netCDF4.Dataset("vast.nc", "w") as file:
        for axis, size in {"time": 100_000, "depth": 1, "y": 100_000, "x": 100_000}.items():
            file.createDimension(axis, size)
            file.createVariable(axis, "f8", (axis,))[:] = np.arange(size) + (0.494 if size == 1 else 0)
        u = file.createVariable("u", "f8", ("time", "depth", "y", "x"), chunksizes=(4, 1, 4, 4))
        u[7:9, 0, 5:7, 3:5] = 42
    done = run("vast.nc", [(0, 0, 0), (99_999, 99_999, 99_999)])
    assert done.returncode == 2
    assert re.search(r"needs 8[\d.,]* [TP]B of its data \(u: 100,000 x 100,000 x 100,000\)", done.stderr), done.stderr
    assert values_at("vast.nc", [(7.5, 5.5, 3.5)]) == [42]


@pytest.mark.skipif("DYNSCAN_WINDS" not in os.environ, reason="DYNSCAN_WINDS is not set")
def test_measured_winds_give_the_known_ends_and_ftle():
    page = (Path(__file__).resolve().parents[2] / "docs/reference/data.md").read_text(encoding="utf-8")
    Path("scan.yaml").write_text(re.search(r"```yml\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    for path in Path(os.environ["DYNSCAN_WINDS"]).glob("*/*.*"):
        Path(path.name).symlink_to(path.resolve())

    def check(changes, ends, ftle):
        changes = ["analysis.last_states={}", *changes]
        done = dynscan("run", "scan.yaml", "--overwrite", *(f"--set={change}" for change in changes))
        assert done.returncode == 0, done.stderr
        np.testing.assert_allclose(result("last_states") % 360, np.array(ends) % 360, atol=5e-4)
        np.testing.assert_allclose(24 * result("ftle"), ftle, atol=5e-4)

    storm = ["scan={point: {lon: [-110, -100, -70], lat: [40, 45, 40]}}", "orbit={time: 24}"]
    check(storm, [-83.38889, 40.50526, -85.29565, 43.31288, np.nan, np.nan], [0.9088, 1.8136, np.nan])
    assert list(result("status")) == [1, 1, 6]
    winds = [f"system.data.{name}={{file: {name}wnd_mean.nc, variable: {name}wnd}}" for name in "uv"]
    winds += [f"system.equations.{angle}=3600*{name}(t/24, lat, lon)" for angle, name in (("lon", "u"), ("lat", "v"))]
    check([*winds, "scan={point: {lon: [340], lat: [30]}}", "orbit={time: 120}"], [193.66612, 33.80168], [0.2806])
