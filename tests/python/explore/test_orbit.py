"""`dynscan orbit` and `dynscan.orbit`."""

import math
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from serving import HENON, command

import dynscan

CIRCLE = """
system: {type: ode, state: {x: 1, v: 0}, parameters: {w: 1}, equations: {x: v, v: -w^2*x}}
orbit: {time: 100, transient: 20}
section: {maxima: x}
analysis: {period: {max: 4}}
"""


def test_prints_the_measured_states_with_their_steps():
    Path("henon.yaml").write_text(HENON)
    result = command("orbit", "henon.yaml", "--at", "a=1/2", "--at", "b=0", "--set", "orbit.transient=0")
    lines = result.stdout.splitlines()
    assert lines[0] == "n,x,y" and len(lines) == 2001
    assert [float(each) for each in lines[1].split(",")] == pytest.approx([1, 1.095, 0])
    assert float(lines[-1].split(",")[1]) == pytest.approx(math.sqrt(3) - 1)
    assert "a = 0.5, b = 0: period 1" in result.stderr


def test_a_chaotic_point_of_an_output_has_the_scans_own_bits():
    changes = {"scan.b": {"from": 0.1, "to": 0.4, "points": 4}, "scan.a": [1.4], "analysis": {"last_states": {}}}
    scan = dynscan.run(HENON, set=changes, output="henon.h5")
    assert scan.b[2] != 0.3
    found = dynscan.orbit("henon.h5", {"b": 0.3}, count=10)
    assert found.n.values.tolist() == list(range(1991, 2001))
    assert [found.x[-1], found.y[-1]] == scan.last_states[0, 2, 0].values.tolist()
    assert found.attrs["period"] == 0 and sum(found.attrs["lyapunov"]) == pytest.approx(math.log(0.3))


def test_a_flow_with_a_section_is_sampled_between_its_crossings():
    found = dynscan.orbit(CIRCLE, {"w": 2}, output="circle.png", cobweb=True)
    assert found.t[0] == pytest.approx(20, abs=0.01) and found.t[-1] == 100 and found.attrs["period"] == 1
    np.testing.assert_allclose(found.x, np.cos(2 * found.t), atol=1e-5)
    assert imread("circle.png").std() > 0


def test_a_field_gives_its_frames_from_the_start():
    Path("shift.yaml").write_text("""
system: {type: lattice, shape: [4], state: {u: i}, equations: {u: "u[1]"}}
orbit: {steps: 3, transient: 1}
analysis: {last_states: {}}""")
    np.testing.assert_array_equal(dynscan.orbit("shift.yaml").u, np.add.outer(range(4), range(4)) % 4)
    assert command("orbit", "shift.yaml", "-o", "shift.csv").returncode == 0
    assert np.loadtxt("shift.csv", delimiter=",", skiprows=1)[5].tolist() == [1, 1, 2]
    assert command("orbit", "shift.yaml", "-o", "shift.png").returncode == 0


def test_takes_a_row_of_a_table_and_tells_of_divergence_and_of_a_carry():
    table = {"scan": {"point": {"a": [0.2, 9], "b": [0, 0]}}}
    assert dynscan.orbit(HENON, {"point": 0}, set=table).attrs["period"] == 1
    assert dynscan.orbit(HENON, {"point": 1}, set=table).attrs["status"] == "diverged"
    with pytest.warns(dynscan.ScanWarning, match="carries its state"):
        dynscan.orbit(HENON, set={"scan.b.carry": True})


def failing(kind, rule, length, **system):
    system = {"type": kind, "state": {"x": 1}, "equations": {"x": rule}} | system
    return dynscan.orbit({"system": system, "orbit": length, "analysis": {"last_states": {}}}, output="failed.png")


@pytest.mark.filterwarnings("ignore::dynscan.ScanWarning")
def test_an_orbit_that_fails_is_followed_from_its_start_until_then():
    doubling = failing("map", "2*x", {"steps": 5000, "transient": 1000})
    assert doubling.attrs["status"] == "diverged"
    assert doubling.n.values.tolist() == list(range(1, 34)) and (doubling.x == 2.0**doubling.n).all()
    ring = failing("lattice", "2*x[1]", {"steps": 5000, "sample": 5}, shape=[3])
    assert ring.n.values.tolist() == list(range(34)) and (ring.x == 2.0**ring.n).all()
    growing = failing("ode", "-x", {"time": -1e4, "start": 5})
    assert growing.t.size >= 10_000 and growing.t[-1] == pytest.approx(5 - math.log(1e10), abs=0.01)
    np.testing.assert_allclose(growing.x, np.exp(5 - growing.t), rtol=1e-6)
    # The step that explodes gives no row. The solution is 1/sqrt(1 - 2t).
    fixed = failing("ode", "x^3", {"time": 10, "dt": 0.01})
    assert 0.485 < fixed.t[-1] < 0.505 and (np.diff(fixed.x) > 0).all()
    tank = failing("ode", "-sqrt(x)", {"time": 10})
    assert tank.attrs["status"] == "gave up" and tank.t[-1] == pytest.approx(2, abs=0.001)


@pytest.mark.filterwarnings("ignore::dynscan.ScanWarning")
@pytest.mark.parametrize("more", [{}, {"sali": {}}])
def test_after_a_chaotic_transient_an_orbit_ends_where_the_scans_does(more):
    wells = {
        "system": {"type": "ode", "state": {"x": 1, "y": 0}, "parameters": {"f": 0.3}}
        | {"equations": {"x": "y", "y": "x - x^3 - 0.05*y + f*cos(1.2*t)"}},
        "scan": {"f": {"from": 0.1, "to": 0.3, "points": 21}},
        "orbit": {"time": "300*2*pi/1.2", "transient": "250*2*pi/1.2"},
        "section": {"every": "2*pi/1.2"},
        "analysis": {"period": {"max": 8}, "last_states": {}} | more,
    }
    scan, without_exponents = dynscan.run(wells), 0
    for f in scan.f.values:
        found, point = dynscan.orbit(wells, {"f": f}), scan.sel(f=f)
        assert found.attrs["period"] == point.period
        without_exponents += math.isnan(found.attrs["lyapunov"][0])
        if point.period > 0:  # The two wells hold mirror images of a cycle.
            assert found.x[-1].item() == pytest.approx(point.last_states[0, 0].item(), abs=1e-6)
            assert not found.attrs["lyapunov"][0] >= 0
    assert (scan.period > 0).sum() > 5 and without_exponents < 10


def test_a_chaotic_flow_has_its_exponents_however_few_states_are_kept():
    lorenz = """
system: {type: ode, state: {x: 1, y: 1, z: 20}, equations: {x: 10*(y - x), y: x*(28 - z) - y, z: x*y - 8/3*z}}
orbit: {time: 2000, transient: 50}
analysis: {last_states: {}}"""
    found = dynscan.orbit(lorenz, count=3)
    assert found.t.size == 3 and found.x[-1] == dynscan.run(lorenz).last_states[0, 0]
    assert found.attrs["lyapunov"] == pytest.approx([0.906, 0, -14.572], abs=0.03)


def test_a_sample_that_is_reduced_has_no_rows_to_choose():
    reduced = {"scan": {"point": {"sobol": 8, "ranges": {"a": [0, 1]}}}, "reduce": {"over": "point"}}
    assert dynscan.orbit(HENON, {"a": 0.6}, set=reduced).attrs["period"] == 2
    with pytest.raises(dynscan.ConfigError, match="unknown parameter"):
        dynscan.orbit(HENON, {"point": 3}, set=reduced)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--at", "aa=1"], "unknown parameter or variable 'aa'"),
        (["--at", "a=big"], "expected a finite number"),
        (["-o", "orbit.txt"], "must end in .csv"),
        (["--cobweb"], "is for a picture"),
        (["--count", "0"], "from 1 to"),
    ],
)
def test_refuses_bad_input(words, cause):
    Path("henon.yaml").write_text(HENON)
    result = command("orbit", "henon.yaml", *words)
    assert result.returncode == 2 and cause in result.stderr
