"""Pictures of refined scans, and of attractors that are matched across a parameter."""

from pathlib import Path

from pictures import Picture, scan

TONGUES = """
system:
  type: map
  state: {theta: 0.1}
  parameters: {Omega: 0, K: 1}
  equations: {theta: "mod(theta + Omega - K*sin(2*pi*theta)/(2*pi), 1)"}
scan: {Omega: {from: 0, to: 0.1, points: 9}, K: {from: 0.9, to: 1, points: 9}}
orbit: {steps: 3000, transient: 1000}
analysis: {winding: {of: theta}, period: {}}
refine: {by: winding, start: 2, audit: 0}
"""
# Where h is low, only the lower branch exists, and where it is high, only the upper one.
HYSTERESIS = """
system: {type: map, state: {x: 0}, parameters: {h: 0}, equations: {x: x + 0.1*(h + x - x^3)}}
scan: {h: [-0.6, 0, 0.6], x: [-1.5, -0.5, 0.5, 1.5]}
orbit: {steps: 4000}
analysis: {attractors: {match: true}}
"""


def test_an_inferred_point_shows_only_what_was_filled_in(tmp_path: Path) -> None:
    path = scan(tmp_path, TONGUES)
    assert list(Picture(path, "winding").legend) == ["0/1"]
    for result in ("period", "multiplier", "status"):
        assert Picture(path, result).entry(0.05, 0.95) == "inferred"
    assert Picture(path, "period").entry(0, 0.9) == "1"


def test_a_family_keeps_its_colour_among_the_basins_and_the_shares(tmp_path: Path) -> None:
    path = scan(tmp_path, HYSTERESIS)
    basins = Picture(path, "attractor")
    assert [[basins.entry(h, x) for x in (-1.5, 1.5)] for h in (-0.6, 0, 0.6)] == [["0", "0"], ["0", "1"], ["1", "1"]]
    shares = Picture(path, "attractors_share")
    assert list(shares.legend) == ["0", "1"]
    assert all(shares.legend[name].get_facecolor() == basins.legend[name].get_facecolor() for name in "01")
    lower, upper = (band.get_paths()[0] for band in shares.axes.collections)
    assert lower.contains_points([(-0.5, 0.9), (0, 0.45)]).all()
    assert upper.contains_points([(0, 0.55), (0.5, 0.1)]).all()
