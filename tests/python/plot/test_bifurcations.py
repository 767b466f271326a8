"""Bifurcation curves over an atlas."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from pictures import Picture, command, panels, pixels, scan

import dynscan

HENON = """
system: {type: map, state: {x: 0, y: 0}, parameters: {a: 1, b: 0.3}, equations: {x: 1 + y - a*x^2, y: b*x}}
scan: {a: {from: -0.5, to: 1.2, points: 60}, b: {from: -0.3, to: 0.4, points: 30}}
orbit: {steps: 1000}
analysis: {period: {max: 4}, lyapunov: {exponents: 1}}
"""


@pytest.fixture(scope="module")
def henon(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = scan(tmp_path_factory.mktemp("henon"), HENON)
    done = command("curves", path, "--max-period", "1", "-o", "curves.csv", cwd=path.parent)
    assert done.returncode == 0, done.stderr
    return path


def drawn(axes: Axes, kind: str) -> np.ndarray:
    (line,) = (each for each in axes.lines if each.get_gid() == kind)
    return np.asarray(line.get_xydata())


def kinds(axes: Axes) -> Legend:
    (legend,) = (each for each in axes.artists if isinstance(each, Legend))
    return legend


@pytest.mark.parametrize("transpose", [False, True])
def test_curves_lie_over_each_map_of_their_plane(henon: Path, transpose: bool) -> None:
    figure = dynscan.plot(henon, ["period", "lyapunov"], curves=henon.with_name("curves.csv"), transpose=transpose)
    assert len(figure.axes) == 2
    for axes in figure.axes:
        a, b = drawn(axes, "flip").T[:: -1 if transpose else 1]
        np.testing.assert_allclose(a, 3 * (1 - b) ** 2 / 4, atol=1e-8)
        assert [text.get_text() for text in kinds(axes).get_texts()] == ["fold", "flip"]


def test_regions_keep_their_limits_and_match_their_legend(henon: Path) -> None:
    words = ("period", "--at", "a=0:1")
    picture = Picture(henon, *words, "--curves", str(henon.with_name("curves.csv")))
    assert picture.axes.get_xlim() == Picture(henon, *words).axes.get_xlim()
    assert (picture.entry(0.2, 0), picture.entry(0.7, 0.25)) == ("1", "2")


@pytest.mark.parametrize("size", ["3.4x2.8", "7x4"])
def test_the_legend_of_kinds_has_room(henon: Path, size: str) -> None:
    curves = str(henon.with_name("curves.csv"))
    (axes,) = panels(henon, "period", "--curves", curves, "--size", size, "--title", "Hénon")
    pixels(axes.figure)
    box = kinds(axes).get_window_extent()
    assert axes.figure.bbox.contains(box.x1, box.y1)
    assert not any(box.overlaps(each.get_window_extent()) for each in (axes, axes.get_legend(), axes.title))


def test_a_spreadsheets_copy_gives_the_same_curves(henon: Path, tmp_path: Path) -> None:
    original = henon.with_name("curves.csv")
    copy = tmp_path / "copy.csv"
    copy.write_text(original.read_text().replace(",", ";").replace(".", ",") + ";;;;;;\n", "utf-8-sig", newline="\r\n")
    first, second = (dynscan.plot(henon, "period", curves=each).axes[0] for each in (original, copy))
    np.testing.assert_array_equal(drawn(first, "fold"), drawn(second, "fold"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("curve,kind,period,r,s\n0,fold,1,0,0\n", "plane of r and s, which no panel shows"),
        ("curve,kind,period,a,b\n0,cusp,1,0,0\n", ":2: the kind is 'cusp'"),
        ("curve,kind,period,a,b\n0,fold,1,0,0\n0,fold,1,,0\n", ":3: a is '', which is no number"),
        ("curve,kind,period,a,b\n0,fold,1,0,5,0\n", ":2: the row has 6 cells"),
        ("0,fold,1,0,0\n", "must begin with a line that names its columns"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(henon: Path, tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(dynscan.ConfigError, match=message):
        dynscan.plot(henon, "period", curves=tmp_path / "bad.csv")
