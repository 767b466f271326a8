"""Reads a view in pieces, so that memory follows the picture's size and not the file's."""

import math
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b

import numpy as np

from ..output.contents import Array, Variable, arranged
from .dimensions import Dimension, Pick
from .view import View

PIECE_BYTES = 32 << 20
# HDF5 keeps a few kilobytes for each chunk that one read touches.
PIECE_CHUNKS = 1024

Place = tuple[slice, ...]


def pieces(variable: Variable, picks: Sequence[Pick], corner: tuple[int, ...] = ()) -> Iterator[tuple[Place, Array]]:
    """Yields the picked values a block at a time, each with its place among all of them."""
    corner = corner or (0,) * len(picks)
    spans = [pick if isinstance(pick, range) else range(pick.min(), pick.max() + 1) for pick in picks]
    touched = math.prod(
        min(len(span), span[-1] // chunk - span[0] // chunk + 1)
        for span, chunk in zip(spans, variable.chunks or variable.values.shape, strict=True)
    )
    too_large = math.prod(map(len, spans)) * variable.values.dtype.itemsize > PIECE_BYTES or touched > PIECE_CHUNKS
    axis = next((axis for axis, pick in enumerate(picks) if len(pick) > 1), None)
    if too_large and axis is not None:
        half = len(picks[axis]) // 2
        for offset, part in ((0, picks[axis][:half]), (half, picks[axis][half:])):
            moved = (*corner[:axis], corner[axis] + offset, *corner[axis + 1 :])
            yield from pieces(variable, [*picks[:axis], part, *picks[axis + 1 :]], moved)
        return
    block = np.asarray(variable.values[tuple(slice(span[0], span[-1] + 1, span.step) for span in spans)])
    for axis, pick in enumerate(picks):
        if not isinstance(pick, range):
            block = block.take(pick - pick.min(), axis)
    yield tuple(slice(start, start + len(pick)) for start, pick in zip(corner, picks, strict=True)), block


def read(view: View, order: Sequence[Dimension]) -> Array:
    """Words come as 64-bit digests, since each may be megabytes long; the empty word is 0."""
    variable, picks, words = view.result.variable, list(view.picks.values()), view.result.words
    values = np.empty([len(pick) for pick in picks], np.int64 if words else variable.values.dtype)
    for place, block in pieces(variable, picks):
        values[place] = digests(block) if words else block
    return arranged(values, view.result.dimensions, order)


def digests(block: Array) -> Array:
    words = block.ravel().tolist()
    # Positive, because negative values stand for failures.
    known = {word: int.from_bytes(blake2b(word, digest_size=8).digest(), "little") >> 1 for word in set(words)}
    known[b""] = 0
    return np.array([known[word] for word in words], np.int64).reshape(block.shape)


def word_reader(view: View, order: Sequence[Dimension], values: Array) -> Callable[[int], str]:
    """Gives the way back from a digest among `values` to its word."""

    def word(digest: int) -> str:
        place = dict(zip(order, np.unravel_index(np.argmax(values == digest), values.shape), strict=True))
        point = (int(pick[int(place.get(each, 0))]) for each, pick in view.picks.items())
        found = view.result.variable.values[tuple(slice(index, index + 1) for index in point)]
        return bytes(found.item()).decode(errors="replace")

    return word


def read_counts(view: View, cells: dict[Dimension, int]) -> Array:
    """Gathers a histogram into so many cells along each given dimension, and sums over all others.

    A cell has the mean count of its bins, so that cells of unequal width do not show as stripes.
    """
    groups = [np.arange(len(pick)) * cells.get(each, 1) // len(pick) for each, pick in view.picks.items()]
    total = np.zeros([group[-1] + 1 for group in groups])
    for place, block in pieces(view.result.variable, list(view.picks.values())):
        parts = [group[part] for group, part in zip(groups, place, strict=True)]
        for axis, part in enumerate(parts):
            starts = np.flatnonzero(np.diff(part, prepend=-1))
            if len(starts) < len(part):
                block = np.add.reduceat(block, starts, axis, dtype=float)
        total[tuple(slice(part[0], part[-1] + 1) for part in parts)] += block
    for axis, (dimension, group) in enumerate(zip(view.picks, groups, strict=True)):
        if dimension in cells:
            np.moveaxis(total, axis, -1)[...] /= np.bincount(group)
    return arranged(total, view.result.dimensions, list(cells))
