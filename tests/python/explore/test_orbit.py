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


def test_an_orbit_that_diverges_is_followed_until_it_leaves_its_bound():
    def orbit(kind, start, rule, length):
        system = {"type": kind, "state": {"x": start}, "equations": {"x": rule}}
        found = dynscan.orbit({"system": system, "orbit": length, "analysis": {"last_states": {}}}, output="up.png")
        assert found.attrs["status"] == "diverged"
        return found

    doubling = orbit("map", 1, "2*x", {"steps": 5000, "transient": 1000})
    assert doubling.n.values.tolist() == list(range(1, 35)) and (doubling.x == 2.0**doubling.n).all()
    with pytest.warns(dynscan.ScanWarning, match="log"):
        assert orbit("map", math.exp(math.e / 2), "log(x)", {"steps": 100}).n.values.tolist() == [1, 2, 3]
    growing = orbit("ode", 1, "x", {"time": 1e4, "start": 5})
    assert growing.t.size > 10_000 and growing.t[-1] == pytest.approx(5 + math.log(1e10))
    np.testing.assert_allclose(growing.x, np.exp(growing.t - 5), rtol=1e-6)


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
