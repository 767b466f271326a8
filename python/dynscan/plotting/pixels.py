"""Finds where in a mesh each pixel of a plane lies, and interpolates there as the elements do."""

from dataclasses import dataclass

import numpy as np

from ..output.contents import Array

# The corners between which a quadratic cell's further nodes lie.
EDGES = ((0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3))
CELLS_AT_ONCE = 1 << 18
PIXELS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Plane:
    """A rectangle of pixels in the mesh's space. In three dimensions, `low` and `high` agree in the third axis."""

    axes: tuple[int, int]
    low: Array
    high: Array
    shape: tuple[int, int]

    @property
    def pixel(self) -> Array:
        return np.asarray((self.high - self.low)[list(self.axes)] / self.shape)


@dataclass(frozen=True)
class Located:
    """The pixels that lie in the mesh, each with the nodes of its cell and their weights."""

    pixels: Array
    nodes: Array
    weights: Array


def locate(points: Array, cells: Array, plane: Plane) -> Located:
    corners = points.shape[1] + 1
    cell_of = np.full(plane.shape, -1)
    shares = np.zeros((*plane.shape, corners))
    for start in range(0, len(cells), CELLS_AT_ONCE):
        places = points[cells[start : start + CELLS_AT_ONCE, :corners]]
        first, sizes = covered(places, plane)
        counts = sizes.prod(axis=1)
        near = np.flatnonzero(counts)
        turns = np.cumsum(counts[near]) // PIXELS_AT_ONCE
        for part in np.split(near, np.flatnonzero(np.diff(turns)) + 1):
            which, pixels, found = inside(places[part], first[part], sizes[part], plane)
            cell_of[tuple(pixels.T)] = start + part[which]
            shares[tuple(pixels.T)] = found
    within = cell_of >= 0
    return Located(within, cells[cell_of[within]], shape_functions(shares[within], cells.shape[1]))


def covered(places: Array, plane: Plane) -> tuple[Array, Array]:
    """For each cell, the first pixel and the numbers of pixels whose centres lie in its bounding box."""
    low, high, axes = places.min(axis=1), places.max(axis=1), list(plane.axes)
    first = np.ceil((low - plane.low)[:, axes] / plane.pixel - 0.5).clip(0, plane.shape).astype(np.int64)
    end = np.floor((high - plane.low)[:, axes] / plane.pixel + 0.5).clip(0, plane.shape).astype(np.int64)
    meets = np.all((low <= plane.high) & (high >= plane.low), axis=1, keepdims=True)
    return first, (end - first).clip(0) * meets


def inside(places: Array, first: Array, sizes: Array, plane: Plane) -> tuple[Array, Array, Array]:
    """Of those pixels, the ones within their cell: that cell, the pixel and its barycentric coordinates."""
    edges = places[:, 1:] - places[:, :1]
    # A triangulation of a regular grid can have flat cells.
    solid = np.abs(np.linalg.det(edges)) > 1e-13 * np.linalg.norm(edges, axis=2).prod(axis=1)
    inverses = np.zeros_like(edges)
    inverses[solid] = np.linalg.inv(edges[solid])
    counts = sizes.prod(axis=1) * solid
    which = np.repeat(np.arange(len(places)), counts)
    number = np.arange(len(which)) - (np.cumsum(counts) - counts)[which]
    pixels = first[which] + np.stack(np.divmod(number, sizes[which, 1]), axis=1)
    centres = np.tile(plane.low, (len(which), 1))
    centres[:, list(plane.axes)] += (pixels + 0.5) * plane.pixel
    others = np.einsum("pi,pij->pj", centres - places[which, 0], inverses[which])
    shares = np.column_stack([1 - others.sum(axis=1), others])
    hit = shares.min(axis=1) >= -1e-9
    return which[hit], pixels[hit], shares[hit]


def shape_functions(shares: Array, nodes: int) -> Array:
    corners = shares.shape[1]
    if nodes == corners:
        return shares
    on_edges = [4 * shares[:, a] * shares[:, b] for a, b in EDGES[: nodes - corners]]
    return np.column_stack([shares * (2 * shares - 1), *on_edges])
