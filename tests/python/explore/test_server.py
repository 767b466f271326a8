"""Who may ask the server, and what it answers."""

import json
import math
from pathlib import Path

import h5py
import numpy as np
import pytest
from serving import HENON, command, decoded, span

import dynscan

PLANE = {"layer": "period", "x": span("a", 0, 2, 65), "y": span("b", -0.5, 0.5, 33)}
CONFIGS = Path(__file__).resolve().parents[3] / "configs"
FIXTURES = CONFIGS.parent / "tests/fixtures"


def status(explorer, method, path, **headers):
    return explorer.send(method, path, **headers).getresponse().status


def test_every_request_needs_the_token_a_local_host_and_no_other_origin(henon):
    for method, path in [("GET", "/?token={}"), ("GET", "/files/{}/main.js"), ("POST", "/api/scan?token={}")]:
        right = path.format(henon.token)
        assert status(henon, method, right) == 200
        assert status(henon, method, right, Host="localhost:9", Origin="http://localhost:9") == 200  # A tunnel.
        for wrong in ("x", henon.token[:-1], "%C3%A9"):
            assert status(henon, method, path.format(wrong)) == 403
        assert status(henon, method, right, Host="example.invalid") == 403
        assert status(henon, method, right, Origin="http://127.0.0.1:9") == 403
    assert [status(henon, "GET", path) for path in ("/", "/other")] == [403, 403]
    for name in ("..%2Fserver.py", "../server.py"):
        assert status(henon, "GET", f"/files/{henon.token}/{name}?token={henon.token}") == 404
    listening = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    assert {each for each in listening if each.endswith(f":{henon.port:04X}")} == {f"0100007F:{henon.port:04X}"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": span("a", 0, 1, 513)}, "from 1 to 512"),
        ({"x": span("a", 0, math.inf, 4)}, "finite"),
        ({"x": span("b", 0, 1, 4)}, "different axes"),
        ({"x": span("a.file", 0, 1, 4)}, "no axis"),
        ({"layer": ["period"]}, "no result"),
        ({"layer": "attractor"}, "choose variables"),
        ({"values": {"c": "{file: a.npy}"}}, "finite"),
        ({"edits": {"system.source": "a.c"}}, "no expression"),
        ({"edits": {"system.equations.x": {"file": "a.npy"}}}, "must be a text"),
        ({"edits": {"system.equations.x": "x" * 4001}}, "4,000"),
    ],
)
def test_refuses_what_a_page_may_not_ask(henon, change, cause):
    answer = henon.ask("tile", **PLANE | change)
    assert answer["status"] == 400 and cause in answer["error"]


@pytest.mark.parametrize(
    ("text", "column"), [("c + q*x", 4), ("π*x + q", 6), ("c +\n q", 5), ("x + * 2", 4), ("x'\nsource: 'a.c", 1)]
)
def test_places_a_mistake(henon, text, column):
    answer = henon.ask("check", edits={"system.equations.y": "0.5*b*x", "system.equations.x": text})
    assert (answer["key"], answer["column"]) == ("system.equations.x", column)


def test_a_tile_that_is_abandoned_makes_way(henon):
    endless = henon.begin("tile", **PLANE, edits={"orbit.steps": "1e15"})
    henon.ask("scan")
    endless.close()
    assert henon.ask("tile", **PLANE)["status"] == 200


def test_an_attractor_has_one_number_in_all_tiles(explore):
    Path("wells.yaml").write_text("""
system: {type: map, state: {x: 0, y: 0}, equations: {x: x - 0.5*sin(2*x), y: 0.5*y}, periodic: {x: 2*pi}}
orbit: {steps: 2000}
analysis: {attractors: {}}""")
    explorer = explore("wells.yaml")
    left, right = (
        explorer.ask("tile", layer="attractor", x=span("x", first, first + 2, 2), y=span("y", -1, 1, 2))["arrays"][0][0]
        for first in (0.5, 3.5)
    )
    assert [left.tolist(), right.tolist()] == [[0, 1], [1, 0]]
    plane = {"layer": "attractor", "x": span("x", 0.5, 2.5, 2), "y": span("y", -1, 1, 2)}
    assert explorer.ask("tile", **plane, edits={"orbit.steps": "400"})["arrays"][0].tolist() == [[0, 1]] * 2


def test_a_window_that_the_user_chose_is_kept_when_the_orbit_is_edited(explore):
    Path("henon.yaml").write_text(HENON.replace("period: {max: 32}", "attractors: {window: 600}"))
    explorer, plane = explore("henon.yaml"), {"layer": "attractor", "x": span("x", 0, 1, 2), "y": span("y", 0, 1, 2)}
    assert "window: 600" in explorer.ask("export", **plane, edits={"orbit.steps": "4000"})["config"]
    assert "window" in explorer.ask("tile", **plane, edits={"orbit.steps": "400", "orbit.transient": "0"})["refusal"]


@pytest.mark.filterwarnings("ignore::dynscan.ScanWarning")
@pytest.mark.parametrize("other", ["lyapunov: {exponents: 1}", "first_time: {when: z > 46, stop: true}"])
def test_a_tile_has_the_scans_values_where_another_analysis_shapes_the_orbit(explore, other):
    Path("lorenz.yaml").write_text(f"""
system: {{type: ode, state: {{x: 1, y: 1, z: 20}}, parameters: {{r: 28, s: 10}},
         equations: {{x: s*(y - x), y: x*(r - z) - y, z: x*y - 8/3*z}}}}
scan: {{s: [10, 11], r: [28, 29]}}
orbit: {{time: 100}}
analysis: {{last_states: {{}}, {other}}}""")
    answer = explore("lorenz.yaml").ask(
        "tile", layer="last_states of x", x=span("r", 28, 29, 2), y=span("s", 10, 11, 2)
    )
    np.testing.assert_array_equal(answer["arrays"][0], dynscan.run("lorenz.yaml").last_states[..., 0, 0])


def test_a_click_tells_of_a_carry_and_a_derived_parameter_has_a_fitting_slider(explore):
    Path("henon.yaml").write_text(HENON.replace("points: 33", "points: 33, carry: true").replace("c: 1", "c: 10*a"))
    explorer = explore("henon.yaml")
    assert "carries its state" in explorer.ask("orbit")["warnings"][0]
    derived = next(each for each in explorer.ask("scan")["controls"] if each["name"] == "c")
    assert [derived["value"], derived["low"], derived["high"]] == [None, 0, 28]


def test_the_neutral_band_of_exponents_follows_the_length_that_was_typed(henon):
    plane = PLANE | {"layer": "lyapunov 1"}
    assert [henon.ask("tile", **plane, edits={"orbit.steps": n})["zero"] for n in ("2000", "11000")] == [0.01, 0.001]


def test_a_clicks_film_has_the_length_that_was_typed(explore):
    Path("shift.yaml").write_text("""
system: {type: lattice, shape: [4], parameters: {a: 1, b: 0}, state: {u: i}, equations: {u: "a*u[1] + b"}}
orbit: {steps: 3}
analysis: {statistics: [mean]}""")
    assert explore("shift.yaml").ask("orbit", edits={"orbit.steps": "8"})["times"] == list(range(9))


def test_computes_the_part_of_a_tile_that_the_system_allows(explore):
    Path("heap.yaml").write_text("""
system: {type: lattice, shape: [10], parameters: {n: 5, h: 1}, state: {u: {scatter: {1: n}}}, equations: {u: h*u}}
orbit: {steps: 1}
analysis: {statistics: [mean]}""")
    explorer, across = explore("heap.yaml"), span("n", -3, 12, 16)
    extent = explorer.ask("extent", layer="graph of mean of u", x=across, y=span("mean of u", 0, 1, 1))
    assert [extent["low"], extent["high"]] == pytest.approx([-0.05, 1.05], abs=0.01)
    answer = explorer.ask("tile", layer="mean of u", x=across, y=span("h", 1, 2, 2))
    values, marks = answer["arrays"]
    assert marks.tolist() == [[1] * 3 + [0] * 11 + [1] * 2] * 2 and "scatter" in answer["refusal"]
    np.testing.assert_allclose(values[:, 3:14], np.outer([1, 2], np.arange(11) / 10))


def test_a_diagram_counts_the_states_in_each_pixel(henon):
    request = {"layer": "diagram of x", "values": {"b": 0}, "x": span("a", 1, 1, 1), "y": span("x", -0.5, 1.5, 5)}
    assert henon.ask("tile", **request)["arrays"][0].ravel().tolist() == [0, 500, 0, 500, 0]


def test_reads_any_slice_of_a_raw_or_packed_output(explore):
    Path("henon.yaml").write_text(HENON)
    axes = "scan={a: {from: 2, to: 0, points: 65}, c: [1.1, 0.9, 1], b: {from: -0.5, to: 0.5, points: 33}}"
    assert command("run", "henon.yaml", "--set", axes, "--set", "analysis.lyapunov={}").returncode == 0
    assert command("pack", "henon.h5", "-o", "packed.h5").returncode == 0
    scan = dynscan.open("henon.h5").sortby(["a", "c"])
    for explorer in map(explore, ("henon.h5", "packed.h5")):
        values, _ = explorer.ask("stored", **PLANE, values={"c": 0.9}, bytes=1e8)["arrays"]
        np.testing.assert_array_equal(values, scan.period.sel(c=0.9).T)
        across = {"layer": "lyapunov 2", "x": span("b", -0.5, 0.5, 33), "y": span("c", 0.8, 1.1, 4)}
        values, marks = explorer.ask("stored", **across, values={"a": 0.5}, bytes=1e8)["arrays"]
        np.testing.assert_array_equal(values[1:], scan.lyapunov.sel(a=0.5, exponent=1))
        assert (marks[0] == 255).all()
        for other in ({"values": {"c": 0.95}}, {"values": {"x": 0}}, {"edits": {"system.equations.y": "x"}}):
            assert not explorer.ask("stored", **PLANE, **other, bytes=1e8)["held"]


def test_a_large_output_is_thinned_when_raw_and_has_overviews_when_packed(explore):
    scan = {
        "system": {"type": "map", "state": {"x": 0}, "parameters": {"a": 0, "b": 0, "c": 0}}
        | {"equations": {"x": "a + 4096*b + c"}},
        "scan": {
            "a": {"from": 0, "to": 2099, "points": 2100},
            "c": [0, 0.5],
            "b": {"from": 0, "to": 2048, "points": 2049},
        },
        "orbit": {"steps": 1},
        "analysis": {"last_states": {}},
    }
    dynscan.run(scan, output="raw.h5")
    assert command("pack", "raw.h5", "-o", "packed.h5").returncode == 0
    assert command("pack", "packed.h5", "-o", "twice.h5").returncode == 0
    for name in ("packed.h5", "twice.h5"):
        with h5py.File(name) as file:
            levels = list(file["overview-levels"].values())
            assert sorted(level.attrs["result"] for level in levels) == ["last_states", "status"]
            for level in levels:
                taken = tuple(slice(None, None, stride) for stride in level.attrs["strides"])
                np.testing.assert_array_equal(level, file[level.attrs["result"]][taken])
    assert set(dynscan.open("packed.h5")) == set(dynscan.open("raw.h5"))

    whole = {"layer": "last_states of x", "x": span("a", 0, 2048, 129), "y": span("b", 0, 2048, 129), "bytes": 6e5}
    expected = 16 * np.add.outer(4096 * np.arange(129), np.arange(129)) + 0.5
    packed, raw = (explore(name).ask("stored", **whole, values={"c": 0.5}) for name in ("packed.h5", "raw.h5"))
    assert packed["thinned"] == 1 < (step := raw["thinned"])
    np.testing.assert_array_equal(packed["arrays"][0], expected)
    np.testing.assert_array_equal(raw["arrays"][0][:, ::step], expected[:, ::step])


def test_a_view_that_costs_too_much_takes_a_coarser_level_of_a_released_output(explore):
    explorer = explore(FIXTURES / "format1/overviews_packed.h5")
    part = {"layer": "last_states of x", "x": span("a", 0, 2044, 512), "y": span("b", 0, 2044, 512)}
    a, b = np.meshgrid(*[4 * np.arange(512)] * 2)
    coarse, full = explorer.ask("stored", **part, bytes=2e5), explorer.ask("reread", **part, bytes=1e9)
    assert (coarse["thinned"], full["thinned"]) == (16, 1)
    np.testing.assert_array_equal(coarse["arrays"][0], (a + 8) // 16 * 16 // 64 + 100 * ((b + 8) // 16 * 16 // 1024))
    np.testing.assert_array_equal(full["arrays"][0], a // 64 + 100 * (b // 1024))


def test_an_output_of_one_axis_is_a_graph(explore):
    scan = dynscan.run(HENON, set={"scan.b": None, "scan.a.to": 1}, output="line.h5")
    assert command("pack", "line.h5", "-o", "packed.h5").returncode == 0
    graph = {"layer": "graph of period", "x": span("a", 0, 1, 65), "y": span("period", 0.5, 8.5, 81), "bytes": 1e8}
    for name, question in [("line.h5", "stored"), ("packed.h5", "stored"), ("line.h5", "tile")]:
        _, marks = explore(name).ask(question, **graph)["arrays"]
        for period in (1, 2, 4):
            np.testing.assert_array_equal(marks[10 * period - 5] == 0, scan.period == period)


def test_follows_an_output_until_it_is_complete(explore):
    Path("henon.yaml").write_text(HENON)
    assert command("run", "henon.yaml", "--time-limit", "1ms").returncode == 75
    explorer = explore("henon.h5")
    assert explorer.ask("stored", **PLANE, bytes=1e8)["marks"][0]["label"] == "not computed"
    assert not explorer.ask("scan")["output"]["complete"]
    assert command("resume", "henon.h5").returncode == 0
    assert explorer.ask("scan")["output"]["complete"]
    np.testing.assert_array_equal(
        explorer.ask("stored", **PLANE, bytes=1e8)["arrays"][0], dynscan.open("henon.h5").period.T
    )


def test_an_outputs_source_runs_only_when_allowed(explore):
    config = min(path for path in (CONFIGS / "antgpu").glob("*.cfg"))
    assert command("convert", config, "-o", "scan.yaml").returncode == 0
    assert command("run", "scan.yaml", "--time-limit", "1ms").returncode == 75
    refusing = explore("scan.h5")
    assert not refusing.ask("scan")["mayRun"]
    x, y = (each["name"] for each in refusing.ask("scan")["controls"][:2])
    plane = {"layer": f"max of {x}", "x": span(x, 0, 1, 2), "y": span(y, 0, 1, 2)}
    for question in ("tile", "basins", "extent", "orbit", "curves"):
        assert "--allow-source" in refusing.ask(question, **plane)["error"]
    assert "--allow-source" in command("orbit", "scan.h5").stderr
    assert explore("scan.h5", "--allow-source").ask("orbit")["status"] == 200


def test_every_example_with_a_parameter_can_be_explored_and_each_layer_planned():
    from dynscan.explore.atlas import Atlas
    from dynscan.model import Machine, Model

    for path in sorted(CONFIGS.glob("*.yaml")):
        model = Model.load(path)
        if not (model.parameters or model.axes):
            continue
        atlas = Atlas(model, Machine(), path.name)
        json.dumps(atlas.for_page(), allow_nan=False)
        for layer in atlas.layers.values():
            fitting = [
                span(each.name, each.value or 0, each.value or 0, 1)
                for each in sorted(atlas.controls.values(), key=lambda each: each.is_start != (layer.paint == "labels"))
                if each.name not in layer.inner_axes and (each.is_start or layer.paint != "labels")
            ]
            axes = dict(zip("xy", fitting, strict=False)) | (
                {"y": span(layer.variable, 0, 1, 2)} if layer.variable else {}
            )
            if not (layer.is_diagram and atlas.controls[axes["x"]["name"]].is_start):
                assert "analysis" in atlas.scan_of(atlas.view({"layer": layer.name, **axes}, 2)).config(), path


def test_shows_the_outputs_of_earlier_releases():
    from dynscan.explore.atlas import Atlas
    from dynscan.explore.tiles import stored_tile
    from dynscan.model import Machine, Model

    shown = 0
    for path in sorted(FIXTURES.rglob("*.h5")):
        if "flowmap" in (scan := dynscan.open(path)).attrs["config"]:
            continue
        atlas = Atlas(Model.load(path), Machine(), path.name)
        for layer in (each for each in atlas.layers.values() if each.is_own and each.paint != "labels"):
            axes = [atlas.controls.get(name) for name in scan[layer.result].dims if name in atlas.model.axes]
            if len(axes) != 2 - layer.is_graph or not all(each and each.points for each in axes):
                continue
            spans = [span(each.name, each.low, each.low, 1) for each in axes] + [span(layer.variable, 0, 0, 1)]
            request = {"layer": layer.name, "x": spans[0], "y": spans[1], "bytes": 1e8}
            values, marks = decoded(stored_tile(atlas, request, bool))["arrays"]
            stored = scan[layer.result].sel({each.name: each.low for each in axes}).values[layer.picks]
            if isinstance(stored, np.number) and np.isfinite(stored):
                assert values.item() == stored, (path, layer.name)
                shown += 1
    assert shown > 50
