"""What a click on the map shows: the orbit's picture and figures, or a field's film."""

import base64
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.tri import Triangulation

from ..orbits.files import picture_of
from ..orbits.following import Orbit, follow
from ..orbits.point import differences
from ..output.contents import Array
from .atlas import Atlas
from .planes import encoded
from .tiles import Stop

FILM_SIDE = 256
FILM_LINE = 1024
MOST_FILMS = 4
# In a frame, the byte for a place without a value.
BLANK = 255
_drawing = threading.Lock()  # Matplotlib's settings belong to the whole process.


def clicked(atlas: Atlas, request: Mapping[str, Any], stop: Stop) -> bytes:
    settings = atlas.settings(request)
    values, measures = atlas.values_of(settings), request.get("measures") is not False
    orbit = follow(atlas.model, values, atlas.machine, None, settings.overrides, stop, measures)
    warnings = [*differences(atlas.model), *(text for _, text in orbit.warnings)]
    told: dict[str, Any] = {"summary": orbit.summary(), "warnings": warnings}
    if not len(orbit.times):
        return encoded(told)
    if orbit.is_field:
        films = [film_of(orbit, index) for index in range(min(len(orbit.names), MOST_FILMS))]
        told["films"] = [
            {"name": name, "low": low, "high": high} for name, (_, low, high) in zip(orbit.names, films, strict=False)
        ]
        return encoded(
            told | {"clock": orbit.clock, "times": orbit.times.tolist()}, *(frames for frames, _, _ in films)
        )
    with _drawing, rc_context({"text.usetex": False}):
        picture = picture_of(orbit, "", orbit.clock == "n" and orbit.variables == 1, Path("orbit.png"), upright=True)
    states = orbit.states[:, : orbit.variables]
    extent = dict(zip(orbit.names, np.transpose([states.min(axis=0), states.max(axis=0)]).tolist(), strict=False))
    return encoded(told | {"picture": base64.b64encode(picture).decode(), "extent": extent})


def film_of(orbit: Orbit, index: int) -> tuple[Array, float, float]:
    """Bytes by frame, row and column, and the values for which 0 and 254 stand. A line of sites is one row."""
    frames = orbit.states[..., index]
    if "mesh_cells" in orbit.contents.results:
        frames = on_grid(orbit, frames)
    if frames.ndim == 4:
        frames = frames[..., frames.shape[3] // 2]
    most = FILM_LINE if frames.ndim == 2 else FILM_SIDE
    step = -(-max(frames.shape[1:]) // most)
    frames = (frames[:, None, ::step] if frames.ndim == 2 else frames[:, ::step, ::step].swapaxes(1, 2)).astype(float)
    known = np.isfinite(frames)
    low, high = (float(frames[known].min()), float(frames[known].max())) if known.any() else (0.0, 1.0)
    return np.where(known, np.rint((frames - low) / (high - low or 1) * (BLANK - 1)), BLANK).astype(np.uint8), low, high


def on_grid(orbit: Orbit, frames: Array) -> Array:
    """A mesh's values at the pixels of a picture, by frame, x and y. Of a solid, those of the middle plane."""
    places = np.stack(
        [column.read() for name, column in sorted(orbit.contents.columns.items()) if name.startswith("mesh_")], 1
    )
    corners = orbit.contents.results["mesh_cells"].read()[:, : places.shape[1] + 1]
    if places.shape[1] == 3:
        places, frames, corners = middle_cut(places, frames, corners)
    low, sides = places.min(axis=0), np.ptp(places, axis=0)
    counts = np.maximum(2, np.rint(FILM_SIDE * sides / sides.max())).astype(int)
    pixels = low + sides * (np.indices(counts).transpose(1, 2, 0) + 0.5) / counts
    find_cells = Triangulation(places[:, 0], places[:, 1], corners).get_trifinder()
    cells = np.asarray(find_cells(pixels[..., 0], pixels[..., 1]))
    nodes = corners[cells]
    edges = (places[nodes[..., 1:]] - places[nodes[..., :1]]).swapaxes(-1, -2)
    shares = np.linalg.solve(edges, (pixels - places[nodes[..., 0]])[..., None])[..., 0]
    weights = np.concatenate([1 - shares.sum(-1, keepdims=True), shares], -1)
    return np.stack([np.where(cells >= 0, (frame[nodes] * weights).sum(-1), np.nan) for frame in frames])


def middle_cut(places: Array, frames: Array, corners: Array) -> tuple[Array, Array, Array]:
    """The points at which tetrahedra's edges pass the middle plane of z, their values, and triangles between them."""
    # Just off the middle, where a regular mesh has a layer of nodes.
    heights = places[:, 2] - (places[:, 2].min() + 0.5001 * np.ptp(places[:, 2]))
    ends = np.unique(np.sort(corners[:, np.transpose(np.triu_indices(4, 1))].reshape(-1, 2)), axis=0)
    first, second = ends[heights[ends[:, 0]] * heights[ends[:, 1]] < 0].T
    share = heights[first] / (heights[first] - heights[second])
    points = places[first, :2] + share[:, None] * (places[second, :2] - places[first, :2])
    values = frames[:, first] + share * (frames[:, second] - frames[:, first])
    return points, values, Triangulation(*points.T).triangles
