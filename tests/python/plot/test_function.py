"""`dynscan.plot` with Datasets, and with results that Python has never heard of."""

import pickle
import re
import sys
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from pictures import FIXTURES, Picture, panels, pixels, write

from dynscan import dataset
from dynscan.errors import ConfigError
from dynscan.plotting import plot


def same(first: Figure, second: Figure) -> bool:
    return np.array_equal(pixels(first), pixels(second))


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("map_unfinished", ["period", "symbols", "density"]),
        ("basins_unfinished", ["attractor"]),
        ("automaton_unfinished", ["snapshots"]),
        ("pde", ["last_states", "spectrum"]),
    ],
)
def test_a_dataset_gives_the_picture_of_its_file(name: str, results: list[str]) -> None:
    path = FIXTURES / f"{name}.h5"
    assert same(plot(dataset.open(path).transpose(), results, dpi=30), plot(path, results, dpi=30))


@pytest.mark.parametrize(
    ("name", "result", "selection", "at"),
    [
        ("map", "lyapunov", {"point": 1, "exponent": 1}, {"point": 1, "exponent": 1}),
        ("map", "period", {"x": slice(-0.1, 0.2), "variable": "y"}, {"x": (-0.1, 0.2)}),
        ("map", "density", {"x_bin": slice(-1, 1)}, {"x": slice(-1, 1)}),
        ("flow", "mean", {"force": 1.1, "variable": "v"}, {"force": 1.1, "variable": "v"}),
        (
            "flow",
            "last_states",
            {"x": 2, "force": 0.3, "variable": ["v", "x"]},
            {"x": 2, "force": 0.3, "variable": ["v", "x"]},
        ),
        ("automaton", "snapshots", {"snapshot": 2}, {"snapshot": 2}),
    ],
)
def test_selecting_first_is_the_same_as_slicing(name: str, result: str, selection: Any, at: Any) -> None:
    whole = dataset.open(FIXTURES / f"{name}.h5")
    assert same(plot(whole.sel(selection), result, dpi=40), plot(whole, result, at=at, dpi=40))


def test_a_part_of_an_axis_lies_at_its_own_values(logistic: Path, circle: Path) -> None:
    scan = dataset.open(logistic)
    strided = Picture(plot(scan.isel(r=slice(17, 6, -5)), "period", dpi=60))
    assert strided.axes.get_xlim() == pytest.approx((2.25, 3.75))
    assert [strided.entry(r, 0) for r in (2.5, 3.5)] == ["1", "4"]
    picked = Picture(plot(scan.isel(r=[7, 17, 10]).period, dpi=60))
    assert [tick.get_text() for tick in picked.axes.get_xticklabels()] == ["2.5", "3.2", "3.5"]
    assert [picked.entry(place, 0) for place in range(3)] == ["1", "2", "4"]
    log = Picture(plot(dataset.open(circle).isel(w=slice(1, None)), "min", dpi=60))
    assert (log.axes.get_xscale(), log.axes.get_xlim()) == ("log", pytest.approx((10**-1.5, 10**0.5)))


def test_the_users_own_arithmetic_is_drawn(logistic: Path) -> None:
    scan = dataset.open(logistic)
    masked = Picture(plot(scan.where(scan.r < 3.3), "period", dpi=60))
    assert [masked.entry(r, 0) for r in (3.2, 3.5)] == ["2", "undefined"]
    assert Picture(plot(scan.period / 8, dpi=60)).value(3.2, 0) == pytest.approx(0.25, abs=0.01)
    assert list(Picture(plot(scan.period == 2, dpi=60)).legend) == ["0", "1"]


def test_a_map_follows_its_axes_when_the_user_zooms(logistic: Path, circle: Path) -> None:
    periods = Picture(logistic, "period")
    periods.axes.set_xlim(3.0, 3.6)
    assert [periods.entry(r, 0) for r in (3.2, 3.5)] == ["2", "4"]
    log = Picture(circle, "min")
    log.axes.set_xlim(0.2, 2)
    assert [log.value(w, 2) for w in (0.28, 0.36)] == pytest.approx([2 * np.cos(1), -2], abs=0.05)


def test_nothing_global_changes_and_a_notebook_gets_one_picture(logistic: Path, tmp_path: Path) -> None:
    before, had_pyplot = dict(dict.items(matplotlib.rcParams)), "matplotlib.pyplot" in sys.modules
    figure = plot(logistic, "lyapunov", dpi=40)
    figure.savefig(tmp_path / "figure.pdf")
    assert b"/FontFile2" in (tmp_path / "figure.pdf").read_bytes()
    assert figure._repr_png_()[0].startswith(b"\x89PNG")
    assert dict(dict.items(matplotlib.rcParams)) == before
    assert figure.canvas.manager is None and ("matplotlib.pyplot" in sys.modules) == had_pyplot
    assert len(pickle.loads(pickle.dumps(figure)).axes) == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"source": {"period": [1]}}, "plot takes a Dataset or the path of an output, not a dict"),
        ({"results": 3}, "unknown result '3'"),
        ({"at": "x=0"}, "at takes a dict"),
        ({"at": {"x": [0, 0.1, 0.2]}}, "expected a number, a range (low, high) or names"),
        ({"at": {"x": None}}, "expected a finite number, not 'None'"),
        ({"ax": Figure()}, "ax takes matplotlib Axes"),
        ({"ax": Figure().subplots(), "results": ["min", "max"]}, "the picture has 2 panels, and ax only 1"),
        ({"range": (2, 1)}, "LOW must be less than HIGH"),
        ({"size": 3.4}, "expected WxH"),
        ({"clabel": "$x^$"}, "--clabel '$x^$' is not a formula"),
        ({"title": 5}, "--title: expected text"),
        ({"cmap": 5}, "unknown colour map '5'"),
    ],
)
def test_bad_input(keywords: dict[str, Any], message: str) -> None:
    with pytest.raises(ConfigError, match=re.escape(message)):
        plot(**{"source": FIXTURES / "map.h5", "results": "period"} | keywords)


def test_a_new_analysis_is_drawn_as_its_attributes_say(tmp_path: Path) -> None:
    scales = {"a": [1.0, 2, 3, 4], "b": [0.0, 1], "peak": [0, 1]}
    results = {
        "status": ("a b", np.array([1, 1, 6, 2], np.uint8)[:, None]),
        "bundle_status": ("a", [1, 0, 1, 1]),
        "knots": ("a b", np.array([2, -7, -1, 5], np.int32)[:, None]),
        "pitch": ("a b peak", np.array([1e-3, np.nan, np.nan, 10])[:, None, None] * [1, 2]),
        "pitch_doubt": ("a b peak", 1e-4),
        "census": ("a", [3.0, 0, 4, 5]),
        "period": ("a b", np.array([0.5, 1.5, 2.5, 3.5])[:, None]),
    }
    point = {"per": "point"}
    attributes = {
        "status": point
        | {
            "plot": "flags aside",
            "flag_values": [0, 1, 2, 6],
            "flag_meanings": "not_computed ok diverged left_the_data",
        },
        "knots": point
        | {
            "long_name": "crossings of $K$",
            "plot": "counts future_word",
            "flag_values": [-1, -7],
            "flag_meanings": "failed too_tangled",
        },
        "pitch": point
        | {"plot": "logarithmic survives", "nan_meaning": "no_peak", "ancillary_variables": "pitch_doubt"},
        "pitch_doubt": point | {"long_name": "doubt", "plot": "error"},
        "census": {"per": "bundle", "long_name": "inhabitants"},
        "period": point | {"plot": "aside"},
        "peak": {"role": "component"},
    }
    path = write(tmp_path / "new.h5", scales, results, attributes=attributes)
    assert len(panels(path)) == 3
    knots = Picture(path, "knots", "--borders")
    assert [knots.entry(a, 0) for a in (1, 2, 3, 4)] == ["2", "too tangled", "left the data", "diverged"]
    assert knots.axes.get_legend().get_title().get_text() == "crossings of $K$"
    pitch = Picture(path, "pitch", "--at", "peak=1")
    assert [pitch.value(a, 0) for a in (1, 4)] == pytest.approx([2e-3, 20], rel=0.1)
    assert pitch.entry(2, 0) == "no peak"
    assert Picture(path, "pitch", "--at", "b=0").caption == "b = 0; band: doubt"
    census = Picture(path, "census")
    assert (census.labels, census.stretches("not computed")) == (("a", "inhabitants"), [(1.5, 2.5)])
    assert Picture(path, "period").value(2, 0) == pytest.approx(1.5, abs=0.02), "the name alone means nothing"
    np.testing.assert_equal(dataset.open(path).census.values, [3, np.nan, 4, 5])
