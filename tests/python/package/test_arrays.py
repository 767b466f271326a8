"""Python's values in a config arrive as they were meant."""

import enum
import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scans import command, echo, logistic

import dynscan

LENGTHS = pytest.mark.parametrize("length", [5, 200], ids=["written", "stored"])


def seen(config, *arguments, **options):
    """The values of a and b at each point."""
    return dynscan.run(config, *arguments, **options).last_states.values.reshape(-1, 2).T


def lattice(start, sites):
    system = {"type": "lattice", "shape": sites, "boundary": "periodic", "state": {"u": start}}
    return {"system": system | {"equations": {"u": "2*u"}}, "orbit": {"steps": 1}, "analysis": {"last_states": {}}}


@pytest.mark.parametrize("length", [60, 10**6], ids=["written", "stored"])
def test_every_float_keeps_its_bits(length, backend):
    values = np.random.default_rng(1).integers(0, 2**64, length, np.uint64).view(np.float64)
    values[~(np.abs(values) < 1e308)] = 1
    values[:6] = [-0.0, 5e-324, 2.2250738585072014e-308, 0.1, 1e22, -1e307]
    scan = dynscan.run(echo(a=values), backend=backend)
    assert scan.a.values.tobytes() == values.tobytes()
    assert scan.last_states.values[:, 0, 0].tobytes() == values.tobytes()


@LENGTHS
@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i1", ">i2", "u4", "i8", "u8", "u1", "?", "O"])
def test_any_type_and_stride(dtype, length):
    values = np.linspace(0.1, 100, 3 * length).astype(dtype)[::-3]
    assert seen(echo(a=values))[0].tolist() == values.astype(float).tolist()


@LENGTHS
@pytest.mark.parametrize("kind", [list, tuple, lambda values: values, pd.Series, pd.Index, xr.DataArray, np.ma.array])
def test_any_sequence(kind, length):
    values = kind(range(length, 0, -1))
    expected = list(range(length, 0, -1))
    assert seen(echo(a=values))[0].tolist() == expected
    assert seen(echo(a={"values": values, "carry": False}))[0].tolist() == expected
    assert seen(echo(a={"values": [1]}), {"scan.a.values": values})[0].tolist() == expected


def test_any_number():
    values = [np.float32(0.1), np.int8(-3), np.array(2.5), Fraction(1, 3), Decimal("0.7"), 2**70, 1e-7]
    for value in values:
        assert seen(echo(), {"system.parameters.b": value})[1, 0] == float(value)
    assert seen(echo(a=[*values, "pi/2"]))[0].tolist() == [*map(float, values), np.pi / 2]


def test_axes_keep_their_order():
    assert dynscan.run(echo(b=np.arange(70), a=[1, 2])).status.dims == ("b", "a")


@LENGTHS
def test_tables(length):
    a, b = np.random.default_rng(2).random((2, length))
    records = np.rec.fromarrays([b, a], dtype=[("b", ">f8"), ("a", "f8")])
    frame = pd.DataFrame({"b": b, "a": a}, index=range(7, length + 7))
    for table in ({"b": b, "a": list(a)}, records, frame, {"file": records}, {"values": frame, "carry": False}):
        scan = dynscan.run(echo(point=table))
        assert scan.last_states.values.reshape(-1, 2).T.tolist() == [a.tolist(), b.tolist()]
        assert scan.status.coords["b"].values.tolist() == b.tolist()
    assert seen(echo(point=frame), {"scan.point.a": -a})[0].tolist() == (-a).tolist()


@pytest.mark.parametrize("shape", [(2, 3), (10, 12)], ids=["written", "stored"])
def test_starts(shape, backend):
    start = np.asfortranarray(np.random.default_rng(3).random(shape))
    for given in (start, start.tolist(), start.astype("f4"), start > 0.5):
        expected = np.zeros((12, 12))
        expected[1 : 1 + shape[0], : shape[1]] = given
        for key in ("values", "file"):
            scan = dynscan.run(lattice({key: given, "at": np.array([1, 0])}, [12, 12]), backend=backend)
            assert scan.last_states.values.squeeze().tolist() == (2 * expected).tolist()
    whole = np.arange(144).reshape(12, 12)
    assert (dynscan.run(lattice(whole, [12, 12]), backend=backend).last_states.squeeze() == 2 * whole).all()


def test_an_output_stores_its_arrays_and_tells_them_from_others():
    def stop(done, total):
        raise InterruptedError

    r = np.linspace(3.6, 4, 100)
    config = logistic(r, steps=5e6)
    with pytest.raises(InterruptedError):
        dynscan.run(config, output="scan.h5", threads=1, progress=stop)
    assert json.loads(command("info", "scan.h5", "--json").stdout)["state"] == "unfinished"
    other = r.copy()
    other[41] = np.nextafter(other[41], 0)
    with pytest.raises(dynscan.ConfigError, match="scan.r: the array holds other points; in row 42"):
        dynscan.run(config, {"scan.r": other}, output="scan.h5")
    assert command("resume", "scan.h5").returncode == 0
    xr.testing.assert_equal(dynscan.open("scan.h5"), dynscan.run(config))


def test_the_command_reads_numpy_files_too():
    np.save("a.npy", np.array([3, 4], np.int32))
    Path("scan.yaml").write_text(json.dumps(echo(a={"file": "a.npy"})))
    assert command("run", "scan.yaml").returncode == 0
    assert dynscan.open("scan.h5").last_states[:, 0, 0].values.tolist() == [3, 4]


def test_text_stays_text():
    class Kind(str, enum.Enum):  # noqa: UP042
        MAP = "map"

    config = echo(null=[3, 4])
    config["system"] |= {
        "type": Kind.MAP,
        "parameters": {"null": 1, "θ": 2, "on": 0},
        "define": {"f(u, v)": "!on ? max(u,\n\tv) : 0"},
        "equations": {"x": "f(null, θ)", "y": "- θ"},
    }
    assert seen(config).tolist() == [[3, 4], [-2, -2]]
    for name in ["a, b: #'\"\\{*&%.csv", "null", "~", " 1 ", "---", "é\u2028\x7f\x85😀"]:
        Path(name).write_text("a,b\n5,6\n")
        assert seen(echo(point={"file": "other"}), {"scan.point.file": name}).tolist() == [[5], [6]]
        assert seen(echo(point={"file": name})).tolist() == [[5], [6]]
