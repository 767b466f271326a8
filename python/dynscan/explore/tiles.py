"""The values of a tile: computed, or read from the output."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._native import Scan
from ..errors import ConfigError
from ..output.contents import Array, Contents, arranged
from .allowed import allowed_box, within
from .asking import number
from .atlas import Atlas, View, without_place
from .labels import TABLE
from .layers import TILE
from .planes import OUTSIDE, classified, encoded

MOST_READ = 2**30  # Bytes, for one tile.
EXTENT_BYTES = 2**24
Stop = Callable[[], bool]
# The values, the marks, and what the page is told of them.
Plane = tuple[Array, Array, dict[str, Any]]


def computed_tile(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> bytes:
    atlas.model.require_leave_to_run()
    view = atlas.view(request, TILE)
    try:
        scan = atlas.scan_of(view)
    except ConfigError as error:
        return as_tile(view, partly_computed(atlas, view, without_place(error), stop))
    return as_tile(view, computed(atlas, view, scan, stop))


def stored_tile(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> bytes:
    view = atlas.view(request, TILE)
    plane = read(atlas, view, number(request.get("bytes"), "the bytes to read"), stop)
    return as_tile(view, plane) if plane else encoded({"held": False})


def as_tile(view: View, plane: Plane) -> bytes:
    values, marks, told = plane
    if view.layer.is_graph and view.y:
        reach = 1.5 * (view.y.last - view.y.first) / max(1, view.y.count - 1)
        is_off = (marks == 0) & (np.abs(values - view.y.values()[:, None]) > reach)
        told["marks"].append({"label": "", "colour": "#ffffff"})
        marks = np.where(is_off, np.uint8(len(told["marks"])), marks)
        values = np.broadcast_to(values, marks.shape)
    return encoded(told, values, marks)


def extent(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> dict[str, float]:
    """The vertical range that a diagram or a graph needs."""
    view = atlas.view(request, 64)
    if not (plane := read(atlas, view, EXTENT_BYTES, stop)):
        atlas.model.require_leave_to_run()
        view = within(view, box) if (box := allowed_box(atlas, view)) else view
    if view.layer.is_diagram:
        contents = atlas.machine.run(atlas.scan_of(view, {"last_states": {"count": 256}}), stop).contents
        names = contents.scales["variable"].read().tolist()
        found = contents.results["last_states"].read()[..., names.index(view.layer.variable)]
    else:
        values, marks, _ = plane or computed(atlas, view, atlas.scan_of(view), stop)
        found = values[marks == 0]
    finite = found[np.isfinite(found)]
    low, high = np.percentile(finite, [0.1, 99.9]).tolist() if finite.size else (0.0, 1.0)
    margin = 0.05 * (high - low) or abs(low) or 1.0
    return {"low": low - margin, "high": high + margin}


def partly_computed(atlas: Atlas, view: View, refusal: str, stop: Stop) -> Plane:
    shape = (view.y.count if view.y and not view.layer.is_graph else 1, view.x.count)
    told: dict[str, Any] = {"marks": []}
    values, marks = np.zeros(shape), np.ones(shape, np.uint8)
    if box := allowed_box(atlas, view):
        part = within(view, box)
        inside: Any = (..., *(slice(points.start, points.stop) for points in reversed(box)))
        values[inside], found, told = computed(atlas, part, atlas.scan_of(part), stop)
        marks += len(told["marks"])
        marks[inside] = found
    told["marks"].append({"label": "refused", "colour": "#d8dce4"})
    return values, marks, told | {"refusal": refusal}


def computed(atlas: Atlas, view: View, scan: Scan, stop: Stop) -> Plane:
    layer = view.layer
    if np.prod([span.count for span in view.spans]) > layer.most_points:
        raise ConfigError(f"one request may ask for {layer.most_points:,} points of {layer.name}")
    run = atlas.machine.run(scan, stop)
    contents, rows = run.contents, None if layer.is_graph else view.y
    result = contents.results[layer.result]
    if any(span.name not in result.dimensions for span in view.spans):
        raise ConfigError(f"{layer.name} has one value for all starts; choose parameters as axes")
    order = [f"{layer.variable}_bin" if layer.is_diagram else rows.name if rows else "", view.x.name]

    def plane_of(name: str, picks: tuple[int, ...] = ()) -> Array:
        key: Any = (..., *picks)
        values = contents.results[name].read()[key]
        values = arranged(values, contents.results[name].dimensions[: values.ndim], order)
        return np.broadcast_to(values, (rows.count if rows else 1, view.x.count))

    planes = {name: plane_of(name) for name in contents.markers(result)} | {
        layer.result: plane_of(layer.result, layer.picks)
    }
    table = {name: contents.results[name].read() for name in TABLE} if layer.paint == "labels" else {}
    values, marks, told = as_plane(atlas, view, contents, planes, table)
    return values, marks, told | {"seconds": run.seconds, "device": contents.attributes.get("device", "")}


def as_plane(
    atlas: Atlas, view: View, contents: Contents, planes: Mapping[str, Array], table: Mapping[str, Array]
) -> Plane:
    values, marks, told = classified(contents, view.layer.result, planes)
    if table:
        parameters = {
            name: value for name, value in atlas.values_of(view.settings).items() if not atlas.controls[name].is_start
        }
        values = atlas.labels.renumbered(values, table, repr((sorted(parameters.items()), view.settings.edits)))
    return values, marks, told


def stored_indices(atlas: Atlas, view: View) -> dict[str, int] | None:
    """The view's place along the output's further axes. None if the output does not hold this view."""
    stored, layer = atlas.stored, view.layer
    if stored is None or view.settings.edits or layer.is_diagram or layer.result not in stored.contents.results:
        return None
    shown = [span.name for span in view.spans]
    axes = [name for name in stored.contents.results[layer.result].dimensions if name in atlas.model.axes]
    if view.y is None or not all(name in axes and atlas.controls[name].points for name in shown):
        return None
    # Realisations have no control, and the first is shown. So is a table's first row, at which its controls begin.
    indices = dict.fromkeys((name for name in axes if name not in shown), 0)
    for name, value in atlas.values_of(view.settings).items():
        control = atlas.controls[name]
        if name in indices and (points := control.points):
            index = points.nearest(np.array([value]))
            if index[0] < 0 or not np.isclose(points.at(index)[0], value, 1e-12, 1e-12 * (points.high - points.low)):
                return None
            indices[name] = int(index[0])
        elif name not in (*shown, *layer.inner_axes) and value != control.value:
            return None
    return indices


def read(atlas: Atlas, view: View, budget: float, stop: Stop) -> Plane | None:
    stored, layer, indices = atlas.stored, view.layer, stored_indices(atlas, view)
    if stored is None or indices is None:
        return None
    result = stored.contents.results[layer.result]
    nearest = {
        span.name: points.nearest(span.values()) for span in view.spans if (points := atlas.controls[span.name].points)
    }
    columns, rows, *_ = *(found >= 0 for found in nearest.values()), np.ones(1, bool)
    inside = np.ix_(rows, columns)
    marks = np.full((len(rows), len(columns)), OUTSIDE, np.uint8)
    if not (rows.any() and columns.any()):
        return np.zeros(marks.shape, np.int8), marks, {"held": True, "marks": [], "thinned": 1}

    along: dict[str, int | Array] = {**indices, **{name: found[found >= 0] for name, found in nearest.items()}}
    own = zip(result.dimensions[::-1], layer.picks[::-1], result.values.shape[::-1], strict=False)
    along |= {name: pick % size for name, pick, size in own}
    # Markers first: a running scan writes them last, so what they vouch for is then on the disk.
    names = [*stored.contents.markers(result), layer.result]
    wanted = {name: [along[each] for each in stored.contents.results[name].dimensions] for name in names}
    # A chunk spans whole lines, so a packed tile costs as much however little of it lies within the scan.
    # A raw sliver still costs a page of the disk for each line.
    share = 1 if stored.is_packed else max(rows.mean() * columns.mean(), 1 / 8)
    planes, thinning = stored.planes(wanted, min(budget * share, MOST_READ), stop)
    if result.dimensions.index(view.x.name) < result.dimensions.index(view.spans[-1].name):
        planes = {name: plane.T for name, plane in planes.items()}
    table = {}
    if layer.paint == "labels":
        bundle = [indices[name] for name in stored.contents.results[TABLE[0]].dimensions if name in indices]
        table = {name: stored.table(name, bundle) for name in TABLE}
    found, marks[inside], told = as_plane(atlas, view, stored.contents, planes, table)
    values = np.zeros(marks.shape, found.dtype)
    values[inside] = found
    return values, marks, told | {"held": True, "thinned": thinning}
