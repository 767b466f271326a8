"""NumPy's arrays and xarray's DataArrays as gridded data."""

import numpy as np
import pytest
import xarray as xr

import dynscan

HOURS, X = np.array([0.0, 6, 18]), np.linspace(4, 0, 81)
VALUES = np.where(X == 0, np.nan, HOURS[:, None] + 2 * X)
LABELLED = xr.DataArray(VALUES, coords={"time": HOURS, "x": X})
DECODED = xr.decode_cf(
    LABELLED.assign_coords(time=("time", HOURS, {"units": "hours since 2001-02-03"})).to_dataset(name="u")
).u


def probe(data, call="u(a, b)"):
    system = {"type": "map", "state": {"x": 0}, "parameters": {"a": 0, "b": 0}, "data": {"u": data}}
    return {
        "system": system | {"equations": {"x": call}},
        "scan": {"point": {"a": [1, 2, 2], "b": [3, 1, 0.01]}},
        "orbit": {"steps": 1},
        "analysis": {"last_states": {"count": 1}},
    }


@pytest.mark.parametrize(
    "data",
    [
        LABELLED,
        DECODED,
        LABELLED.expand_dims("level"),
        {"values": LABELLED, "interpolation": "linear"},
        {"values": np.asfortranarray(VALUES), "coordinates": {"time": HOURS, "x": X}},
        {"values": np.ma.masked_equal(np.nan_to_num(VALUES, nan=-9), -9), "coordinates": {"t": [0, 6, 18], "x": X}},
    ],
)
def test_arrays_are_interpolated_and_the_output_keeps_them(data, backend):
    scan = dynscan.run(probe(data), output="scan.h5", backend=backend)
    np.testing.assert_allclose(scan.last_states.values.ravel(), [7, 4, np.nan])
    assert scan.status.values.tolist() == [1, 1, 6]
    assert scan.status.flag_meanings.split()[6] == "left_data"


def test_other_values_are_another_scan():
    dynscan.run(probe(LABELLED), output="scan.h5")
    with pytest.raises(dynscan.ConfigError, match=r"system\.data\.u"):
        dynscan.run(probe(2 * LABELLED), output="scan.h5")


def test_a_data_array_that_is_indexed_stays_a_matrix():
    assert dynscan.run(probe(LABELLED.fillna(0), "u[a, 0]")).last_states.values.ravel().tolist() == [14, 26, 26]


def test_dates_without_units_are_refused():
    dated = LABELLED.assign_coords(time=np.datetime64("2001-02-03", "ns") + HOURS.astype("timedelta64[h]"))
    with pytest.raises(dynscan.ConfigError, match="needs numbers"):
        dynscan.run(probe(dated))
