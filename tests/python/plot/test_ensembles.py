"""Pictures of tongues, of means with their bands, and of samples."""

from pathlib import Path

import numpy as np
import pytest
from pictures import Picture, panels, scan

import dynscan

TONGUES = """
system:
  type: map
  state: {theta: 0.1}
  parameters: {Omega: 0, K: 1}
  equations: {theta: "mod(theta + Omega - K*sin(2*pi*theta)/(2*pi), 1)"}
scan: {Omega: [-0.5, 0.05, 0.35, 0.6066610634701], K: [0, 1]}
orbit: {steps: 3000, transient: 1000}
analysis: {winding: {of: theta, max: 12}}
"""
# After n steps the mean is c n, and the deviation is the root of n.
WALK = """
system: {type: map, state: {x: 0}, parameters: {a: 0, b: 1, c: 1}, equations: {x: x + c + a*b*normal()}}
orbit: {steps: 9}
analysis: {last_states: {count: 9}}
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory: pytest.TempPathFactory) -> Path:
    ranges = "{a: [0, 1e-9], b: {from: 0.01, to: 1, spacing: log}, c: [1, 2]}"
    axes = f"scan: {{point: {{sobol: 32, ranges: {ranges}}}, rep: {{realisations: 2}}}}\n"
    return scan(tmp_path_factory.mktemp("sample"), WALK + axes + "reduce: {over: rep}")


def test_tongues_are_named_and_the_rest_has_a_scale(tmp_path: Path) -> None:
    picture = Picture(scan(tmp_path, TONGUES))
    assert list(picture.legend) == ["−1/2", "0/1", "1/3"]
    assert [picture.entry(column, 1) for column in range(3)] == list(picture.legend)
    assert picture.value(3, 1) == pytest.approx(0.618, abs=0.02)
    assert picture.value(2, 0) == pytest.approx(0.35, abs=0.02)


def test_a_mean_has_its_deviation_as_a_band(tmp_path: Path) -> None:
    path = scan(tmp_path, WALK + "scan: {a: [1], rep: {realisations: 20000}}\nreduce: {over: rep}")
    picture = Picture(path)
    assert "band: last states (std over rep)" in picture.caption
    assert picture.dots()[:, 1] == pytest.approx(np.arange(1, 10), abs=0.1)
    (band,) = picture.axes.collections
    sample, height = band.get_paths()[0].vertices.T
    assert (height[sample == 8].min(), height[sample == 8].max()) == pytest.approx((6, 12), abs=0.15)
    assert "rep" not in dynscan.open(path).dims


def test_a_sample_is_drawn_against_its_first_two_columns_or_any_others(sample: Path) -> None:
    dataset = dynscan.open(sample)
    assert Picture(sample).labels == ("a", "b")
    for picture in (Picture(sample, "--columns", "c,b"), Picture(dynscan.plot(dataset, columns=("c", "b")))):
        assert picture.labels == ("c", "b") and picture.axes.get_yscale() == "log"
        assert np.array_equal(picture.axes.collections[0].get_offsets(), np.column_stack([dataset.c, dataset.b]))
    c, mean = Picture(sample, "--columns", "c").dots().T
    assert len(c) == 32 and mean == pytest.approx(9 * c)


@pytest.mark.parametrize(("columns", "message"), [("a,d", "column 'd'"), ("a,b,c", "one or two"), ("a,a", "one or")])
def test_other_columns_are_refused(sample: Path, columns: str, message: str) -> None:
    with pytest.raises(dynscan.ConfigError, match=message):
        panels(sample, "--columns", columns)
