"""Pictures and VTU files of values on a mesh."""

import meshio
import numpy as np
import pytest
from pictures import Picture, command, panels, scan

import dynscan
from dynscan.plotting.pixels import Plane, locate

# An L, which leaves the upper right quarter empty.
POINTS = np.array([[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1], [0, 2], [1, 2]], float)
FACES = np.array([[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [3, 4, 7], [3, 7, 6]])


def flow_map(folder, points, faces, ends):
    for name, values in (("coords", points), ("faces", faces), ("ends", ends)):
        np.save(folder / f"{name}.npy", values)
    words = [
        "ftle",
        "--coords",
        "coords.npy",
        "--faces",
        "faces.npy",
        "--flowmap",
        "ends.npy",
        "--time",
        "1",
        "--threads",
        "1",
    ]
    done = command(*words, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "ftle.h5"


@pytest.fixture(scope="module")
def corner(tmp_path_factory):
    return flow_map(tmp_path_factory.mktemp("corner"), POINTS, FACES, POINTS**2 + POINTS)


@pytest.fixture(scope="module")
def solid(tmp_path_factory):
    points = np.vstack([np.zeros(3), np.diag([2.0, 1, 4])])
    return flow_map(tmp_path_factory.mktemp("solid"), points, np.array([[0, 1, 2, 3]]), 2 * points)


def test_only_the_mesh_is_painted(corner):
    (axes,) = panels(corner)
    image = axes.images[0].get_array()
    half = len(image) // 2
    assert axes.get_xlim() == axes.get_ylim() == (0, 2)
    assert not image[half:, half:, 3].any()
    assert image[:half, :, 3].all() and image[:, :half, 3].all()
    assert panels(corner, "--at", "x=0.5:1")[0].get_xlim() == (0.5, 1)


def test_tetrahedra_are_cut_by_a_plane(solid):
    (axes,) = panels(solid, "--at", "z=1")
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_title("left")) == ("x", "y", "cut at z = 1")
    assert (axes.images[0].get_array()[..., 3] > 0).mean() == pytest.approx(0.75**2 / 2, abs=0.003)
    assert panels(solid)[0].get_title("left") == "cut at y = 0.5"
    with pytest.raises(dynscan.ConfigError, match="outside the mesh, where z runs from 0 to 4"):
        panels(solid, "--at", "z=5")


def test_quadratic_cells_are_interpolated_as_such():
    points = np.array([[0, 0], [1, 0], [0, 1], [0.5, 0], [0.5, 0.5], [0, 0.5]])
    found = locate(points, np.arange(6)[None], Plane((0, 1), np.zeros(2), np.ones(2), (8, 8)))
    x, y = (np.argwhere(found.pixels).T + 0.5) / 8
    values = points[:, 0] ** 2 - 3 * points[:, 0] * points[:, 1]
    np.testing.assert_allclose((values[found.nodes] * found.weights).sum(axis=1), x**2 - 3 * x * y, atol=1e-14)


def test_a_dataset_has_the_mesh_and_a_part_of_it_is_drawn_as_dots(corner):
    data = dynscan.open(corner)
    np.testing.assert_array_equal(data.mesh_cells, FACES)
    np.testing.assert_array_equal(data.ftle.mesh_y, POINTS[:, 1])
    assert dynscan.plot(data).axes[0].images
    dots = dynscan.plot(data.isel(point=slice(2, None))).axes[0].collections[0].get_offsets()
    np.testing.assert_array_equal(dots, POINTS[2:])


@pytest.mark.parametrize(("name", "kind"), [("corner", "triangle"), ("solid", "tetra")])
def test_another_reader_finds_the_same_in_the_vtu_file(name, kind, request, tmp_path):
    output = request.getfixturevalue(name)
    assert command("export", output, "ftle", "--format", "vtu", "-o", "a.vtu", cwd=tmp_path).returncode == 0
    mesh, data = meshio.read(tmp_path / "a.vtu"), dynscan.open(output)
    np.testing.assert_array_equal(mesh.points[:, :2].T, [data.mesh_x, data.mesh_y])
    np.testing.assert_array_equal(mesh.cells_dict[kind], data.mesh_cells)
    np.testing.assert_array_equal(mesh.point_data["ftle"], data.ftle)


# The solution is quadratic, so the elements give it exactly: u = k x (2 - x), and v = 2 u.
ELEMENTS = """
system:
  type: pde
  parameters: {k: 1}
  domain: {x: {to: 2, sites: 3}, y: {to: 1, sites: 2}, elements: p2}
  boundary: [{fixed: 0}, reflect]
  define: {v: 2*u}
  record: [v]
  state: {u: 0}
  equations: {u: laplace(u) + 2*k}
scan: {k: {from: 1, to: 600, points: 600}}
orbit: {steady: true}
analysis: {last_states: {}}
"""


def test_fields_of_finite_elements_are_drawn_and_exported_by_the_slice(tmp_path):
    output = scan(tmp_path, ELEMENTS)
    assert Picture(output, "--at", "k=4").value(0.25, 0.6) == pytest.approx(1.75, abs=0.1)
    export = ("export", output, "last_states", "--format", "vtu", "-o", "a.vtu")
    assert "more than 1,000 arrays" in command(*export, cwd=tmp_path).stderr
    assert "k runs from 1 to 600" in command(*export, "--at", "k=700", cwd=tmp_path).stderr
    assert command(*export, "--at", "k=3.1", cwd=tmp_path).returncode == 0
    mesh = meshio.read(tmp_path / "a.vtu")
    x, cells = mesh.points[:, 0], mesh.cells_dict["triangle6"]
    np.testing.assert_allclose(x[cells[:, 3:]], (x[cells[:, :3]] + x[cells[:, [1, 2, 0]]]) / 2)
    assert list(mesh.point_data) == ["last_states k=3 variable=u", "last_states k=3 variable=v"]
    np.testing.assert_allclose(list(mesh.point_data.values()), np.outer([3, 6], x * (2 - x)), atol=1e-12)
