"""What a figure in a paper needs: labels, colour maps, legends that fit, honest exponents and sections."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.figure import Figure
from pictures import FIXTURES, Picture, panels, pixels, write

from dynscan.plotting import plot
from dynscan.plotting.cli import main


@pytest.fixture(scope="module")
def crowded(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Sixty periods, as many long words and all the marks, over a close look whose ticks are long too."""
    numbers = np.arange(60 * 40).reshape(60, 40) % 63 - 2
    status = np.ones((60, 40), np.uint8)
    status[:6, 0] = range(6)
    results = {
        "status": ("a b", status),
        "period": ("a b", numbers),
        "symbols": ("a b", np.char.add(b"LR" * 12, numbers.astype("S2"))),
        "lyapunov": ("a b exponent", np.where(numbers == 7, -np.inf, numbers / 60 - 0.5)[..., None] - np.arange(12)),
    }
    scales = {"a": 1.4 + 1e-7 * np.arange(60), "b": -0.3 + 1e-6 * np.arange(40), "exponent": np.arange(12)}
    return write(tmp_path_factory.mktemp("crowded") / "crowded.h5", scales, results)


def test_labels_are_formulas_and_names_stay_text(tmp_path: Path) -> None:
    path = write(
        tmp_path / "names.h5",
        {"a": [1.0, 2], "$b_1$": [1.0, 2]},
        {"status": ("a $b_1$", 1), "u": ("a $b_1$", np.eye(2))},
    )
    labels = ["--xlabel", r"$\alpha$", "--clabel", "-u", "--title", r"For \$5"]
    assert main([str(path), *labels, "-o", str(tmp_path / "names.svg")]) == 0
    elements = ElementTree.parse(tmp_path / "names.svg").iterfind(".//{*}text")
    assert {"α", "$b_1$", "-u", "For $5"} <= {"".join(element.itertext()).strip() for element in elements}


def test_a_title_heads_several_panels(logistic: Path) -> None:
    figure = plot(logistic, ["period", "lyapunov"], at={"x": 0.3}, title="Two")
    assert [text.get_text() for text in figure.texts] == ["Two"]
    assert [axes.get_title("left") for axes in figure.axes] == ["x = 0.3"] * 2


def test_a_colour_map_paints_scales_and_categories(circle: Path, logistic: Path) -> None:
    scale = Picture(circle, "min", "--cmap", "cividis", "--range", "-3:3")
    assert scale.colour(1, 3) == colormaps["cividis"](0, bytes=True)[:3]
    periods = Picture(logistic, "period", "--cmap", "Set1")
    assert [periods.colour(r, 0) for r in (2.5, 3.2)] == [colormaps["Set1"](n, bytes=True)[:3] for n in (0, 1)]
    red, _, blue = Picture(logistic, "lyapunov", "--cmap", "RdBu").colour(3.9, 0)
    assert blue > red


@pytest.mark.parametrize("size", ["3.4x2.2", "3.4x3.4"])
@pytest.mark.parametrize("words", ["period", "symbols", "lyapunov", "lyapunov --at b=-0.3", "period --title Periods"])
def test_legends_fit_a_column(crowded: Path, words: str, size: str) -> None:
    (axes,) = panels(crowded, *words.split(), "--size", size, "--dpi", "150")
    pixels(axes.figure)
    whole, legend, frame = axes.figure.bbox, axes.get_legend(), axes.get_window_extent()
    drawn = axes.get_tightbbox()
    assert 0 <= drawn.x0 < drawn.x1 <= whole.x1 and 0 <= drawn.y0 < drawn.y1 <= whole.y1
    assert not legend.get_window_extent().overlaps(frame)
    assert frame.width * frame.height > 0.2 * whole.width * whole.height
    assert min(text.get_fontsize() for text in legend.get_texts()) >= 6
    assert "diverged" in [text.get_text() for text in legend.get_texts()]


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_panels_in_a_grid_keep_clear_of_each_other(logistic: Path, layout: str | None) -> None:
    figure = Figure((7, 5), 80, layout=layout)
    left, right = figure.subplots(2, 2)[0]
    for _ in range(2):
        widths = left.get_position().width
        left.clear()
        assert plot(logistic, "lyapunov", ax=left) is figure
    assert left.get_position().width == pytest.approx(widths), "drawing again takes no more room"
    plot(logistic, "period", ax=right)
    pixels(figure)
    assert len(figure.axes) == 4
    assert left.get_tightbbox().x1 < right.get_tightbbox().x0 < right.get_tightbbox().x1 <= figure.bbox.x1


def test_borders_show_on_black(logistic: Path) -> None:
    picture = Picture(logistic, "period", "--borders", "--dpi", "400", "--size", "3.4x2.5")
    assert picture.entry(3.7, 0) == "no period found"
    across = [picture.colour(r, 0) for r in np.linspace(3.53, 3.57, 40)]
    assert max(min(colour) for colour in across) > 150, "between red and black lies a light line"


def test_noise_about_zero_is_not_painted_as_chaos(tmp_path: Path) -> None:
    results = {
        "status": ("a b", 1),
        "lyapunov": ("a b exponent", np.array([-0.2, -4e-3, 4e-3, 0.02, 0.5])[:, None, None]),
    }
    path = write(
        tmp_path / "noise.h5",
        {"a": np.arange(5.0), "b": [0.0, 1], "exponent": [0]},
        results,
        attributes={"lyapunov": {"resolution": 1e-3}},
    )
    picture = Picture(path)
    assert picture.entry(1, 0) == picture.entry(2, 0) == "0 ± 0.01"
    assert len(set(picture.colour(2, 0))) == 1, "the band has no hue"
    assert [picture.value(a, 0) for a in (0, 3, 4)] == pytest.approx([-0.2, 0.02, 0.5], abs=0.005)
    assert Picture(path, "--zero", "0.03").entry(3, 0) == "0 ± 0.03"
    assert Picture(path, "--zero", "0").value(2, 0) > 0


def test_a_flow_shows_its_second_exponent_where_the_first_is_zero(hopf: Path) -> None:
    picture = Picture(hopf)
    assert picture.caption == ""
    assert [picture.value(mu, -3) for mu in (-0.75, -0.25)] == pytest.approx([-0.75, -0.25], abs=0.02)
    assert [picture.value(mu, -3, number=1) for mu in (0.25, 0.75)] == pytest.approx([-0.5, -1.5], abs=0.03)
    assert picture.value(0.75, 0.5) == pytest.approx(0.5, abs=0.02)
    first = Picture(hopf, "--at", "exponent=0")
    assert first.entry(0.75, -3) == f"0 ± {10 / (120 * np.pi - 100):.2g}"


def test_many_orbits_share_a_portrait(twist: Path) -> None:
    picture = Picture(twist, "--portrait", "--at", "k=0")
    assert picture.labels == ("q", "p")
    assert picture.caption == "k = 0; 4 orbits, 1 diverged"
    for line, p in zip(picture.axes.lines, (0.1234, 0.3456, 0.789), strict=True):
        assert line.get_linestyle() == "None"
        assert line.get_xdata() == pytest.approx(np.sort(p * np.arange(101, 301) % 1))
        assert set(line.get_ydata()) == {p}
        assert all(picture.legend[f"p = {p}"].get_color() == line.get_color())
    assert len(Picture(twist, "--portrait").dots()) == 2 * 3 * 200


def test_a_flows_orbits_are_lines_of_their_own(circle: Path) -> None:
    lines = Picture(circle, "--portrait", "--at", "w=1").axes.lines
    assert [line.get_linestyle() for line in lines] == ["-"] * 3
    for line, radius in zip(lines, (1, 2, 3), strict=True):
        assert np.hypot(*line.get_xydata()[:-1].T) == pytest.approx(radius)
    assert Picture(FIXTURES / "flow.h5", "--portrait").axes.lines[0].get_linestyle() == "None", "it has a section"
