"""Panels of values on a mesh. One of tetrahedra is cut by a plane."""

import numpy as np
from matplotlib.axes import Axes

from ..errors import ConfigError
from ..output.contents import Array
from .dimensions import Dimension
from .maps import draw_table, explain, paint
from .marks import Data, load
from .options import Options
from .panel import label
from .pixels import Located, Plane, locate
from .view import View, parse_interval, parse_number

LONGER_SIDE = 1200
# A mesh that is longer than this many times its width is drawn stretched.
MOST_ASPECT = 6


def draw_mesh(axes: Axes, view: View, mesh: Dimension, options: Options) -> None:
    cells = whole_cells(view, mesh)
    if cells is None:
        if len(mesh.mesh_coordinates) > 2 or view.region:
            raise ConfigError("this needs the whole mesh; plot the Dataset with mesh_cells and all its nodes")
        draw_table(axes, view, mesh, options)
        return
    points = np.column_stack([each.read() for each in mesh.mesh_coordinates.values()])
    plane = plane_of(points, dict(view.region), options.transpose)
    found = locate(points, cells, plane)
    if not found.pixels.any():
        raise ConfigError("no part of the mesh lies where --at asks")
    view = view.narrowed(mesh, range(mesh.size))
    painted = paint(view, [mesh], at_pixels(load(view, [mesh]), found), options)
    image = np.zeros((*plane.shape, 4), np.uint8)
    image[found.pixels] = np.column_stack([painted.rgb, np.full(len(painted.rgb), 255)])

    across, up = plane.axes
    extent = (plane.low[across], plane.high[across], plane.low[up], plane.high[up])
    axes.imshow(image.swapaxes(0, 1), origin="lower", extent=extent, interpolation="nearest", aspect="auto")
    axes.set_box_aspect(plane.shape[1] / plane.shape[0])
    axes.grid(False)
    for cut in set(range(points.shape[1])) - {across, up}:
        view = view.noting(f"cut at {'xyz'[cut]} = {plane.low[cut]:.6g}")
    label(axes, view, "xyz"[across], "xyz"[up], options)
    explain(axes, view, painted, options)


def whole_cells(view: View, mesh: Dimension) -> Array | None:
    """None if the cells are not at hand, or if a selection has taken nodes away or changed their order."""
    cells = view.output.results.get("mesh_cells")
    ends = mesh.rows.at([0, mesh.size - 1]).tolist()
    if cells is None or mesh in view.asked or mesh.rows.listed is not None or ends != [0, mesh.size - 1]:
        return None
    nodes, corners = cells.variable.read(), len(mesh.mesh_coordinates) + 1
    fits = nodes.ndim == 2 and nodes.shape[1] in (corners, corners * (corners + 1) // 2)
    return nodes if fits and nodes.dtype.kind in "iu" and nodes.min() >= 0 and nodes.max() < mesh.size else None


def plane_of(points: Array, region: dict[str, str], transpose: bool) -> Plane:
    low, high = points.min(axis=0), points.max(axis=0)
    cuts = []
    for name, text in region.items():
        axis, context = "xyz".index(name), f"--at {name}={text}"
        ends = parse_interval(text, context) if ":" in text else (parse_number(text, context),) * 2
        start, stop = (own if end is None else end for end, own in zip(ends, (low[axis], high[axis]), strict=True))
        if start > high[axis] or stop < low[axis]:
            raise ConfigError(f"{context} is outside the mesh, where {name} runs from {low[axis]:g} to {high[axis]:g}")
        low[axis], high[axis] = start, stop
        cuts += [axis] if start == stop else []
    if len(cuts) > points.shape[1] - 2:
        raise ConfigError(f"--at {'xyz'[cuts[-1]]}: the picture would be a line; give a range, as in LOW:HIGH")
    if len(cuts) < points.shape[1] - 2:
        # Across the thinnest side. A tube is as thin in two ways, and mostly runs along z or x.
        cuts = [int(np.argmin((high - low) * (1.1, 1, 1.05)))]
        middle, width = (low + high)[cuts[0]] / 2, (high - low)[cuts[0]]
        low[cuts[0]] = high[cuts[0]] = round(middle, 2 - int(np.floor(np.log10(width or 1)))) + 0.0
    across, up = [axis for axis in range(points.shape[1]) if axis not in cuts][:: -1 if transpose else 1]
    sides = (high - low)[[across, up]]
    if not sides.all():
        raise ConfigError("the mesh has no width to draw")
    width, height = (LONGER_SIDE * (sides / sides.max()).clip(1 / MOST_ASPECT)).round().astype(int).tolist()
    return Plane((across, up), low, high, (width, height))


def at_pixels(data: Data, found: Located) -> Data:
    """Whole numbers, and values beside a node that has none, are those of the nearest node."""
    nearest = np.take_along_axis(found.nodes, found.weights.argmax(axis=1, keepdims=True), axis=1)[:, 0]
    values = data.values[nearest]
    if values.dtype.kind == "f":
        smooth = data.good[found.nodes].all(axis=1)
        values[smooth] = (data.values[found.nodes[smooth]] * found.weights[smooth]).sum(axis=1)
    marks = {mark: hit for mark, mask in data.marks.items() if (hit := mask[nearest]).any()}
    return Data(values, marks, data.good[nearest])
