"""Reads the points of an output that a tile shows, within a budget of bytes."""

import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ConfigError
from ..model import Cancelled
from ..output.contents import Array
from ..output.file import OVERVIEW_GROUP, complete_slots, open_unlocked, read_contents

PAGE = 4096  # The least that a disk reads.
LONGEST_READ = 2**22
CACHED_CHUNKS = 256  # Of up to a megabyte each.
# For each dimension of a dataset: one index, or the indices along a tile's side.
Picks = Sequence[int | Array]
# For each result: its dataset or one of its overview levels, and the picks in that.
Sources = dict[str, tuple[Any, Picks]]


class Stored:
    def __init__(self, path: Path):
        self._path = path
        self._file = open_unlocked(path)
        self.contents = read_contents(self._file)
        # Values are read past HDF5, whose buffers would hold stale zeros of a running scan. Both keep the file that
        # they opened, even if `run --pack` replaces it.
        self._descriptor = os.open(path, os.O_RDONLY)
        os.posix_fadvise(self._descriptor, 0, 0, os.POSIX_FADV_RANDOM)
        self._levels = [
            (level.attrs["result"], level.attrs["strides"].tolist(), level)
            for level in self._file.get(OVERVIEW_GROUP, {}).values()
        ]
        self._chunk = lru_cache(CACHED_CHUNKS)(self._read_chunk)

    @property
    def is_packed(self) -> bool:
        return "checkpoint" not in self._file

    def is_complete(self) -> bool:
        if self.is_packed:
            return True
        slots = self._file["checkpoint/record"]
        data = os.pread(self._descriptor, slots.nbytes, slots.id.get_offset())
        return complete_slots(np.frombuffer(data, np.uint8).reshape(slots.shape)) is not None

    def table(self, name: str, picks: Sequence[int]) -> Array:
        """A small result, whole along its own dimensions."""
        dataset: Any = self.contents.results[name].values
        if dataset.chunks:
            return np.asarray(dataset[tuple(picks)])
        shape = dataset.shape[len(picks) :]
        size = math.prod(shape) * dataset.dtype.itemsize
        row = int(np.ravel_multi_index(tuple(picks), dataset.shape[: len(picks)])) if picks else 0
        return self._read(dataset, dataset.id.get_offset() + row * size, size).reshape(shape)

    def planes(
        self, wanted: Mapping[str, Picks], budget: float, stop: Callable[[], bool]
    ) -> tuple[dict[str, Array], int]:
        """Each result over the sides among its picks, in the file's order, and how many pixels share a value read.

        The results are read in the order given. The last has all sides, and the others all or none. A single
        side gives one row.
        """
        spanning = {name: picks for name, picks in wanted.items() if sides_of(picks)}
        sizes = [1, *(len(side) for side in sides_of([*spanning.values()][-1]))][-2:]
        sources, steps, thinning = self._best_within(spanning, sizes, budget)
        found = {}
        for name, picks in wanted.items():
            if name not in sources:
                found[name] = np.broadcast_to(self.table(name, [int(each) for each in picks]), sizes)
                continue
            dataset, own = sources[name]
            read = self._read_packed if dataset.chunks else self._read_raw
            found[name] = (
                read(dataset, thinned(own, steps), stop).repeat(steps[0], 0).repeat(steps[1], 1)[: sizes[0], : sizes[1]]
            )
        return found, thinning

    def _best_within(
        self, wanted: Mapping[str, Picks], sizes: Sequence[int], budget: float
    ) -> tuple[Sources, list[int], int]:
        """What to read, the step between the pixels that are read along each side, and how many share a value.

        Where all pixels cost too much, either lines are left out or a coarser overview level is taken. The choice
        is by the side that loses more, since stripes hide more than large pixels do.
        """
        last = [*wanted][-1]
        needed = distinct(self._coarsest(last, wanted[last], 1)[1])
        choices = []
        for pixels in (1, 4, 16):
            sources = {name: self._coarsest(name, picks, pixels) for name, picks in wanted.items()}
            steps = self._steps_within(sources, sizes, budget)
            losses = needed / distinct(thinned(sources[last][1], steps))
            choices.append((losses.max(), sources, steps, math.ceil(losses.prod())))
            if steps == [1, 1] or not self._levels:
                break
        return min(choices, key=lambda each: each[0])[1:]

    def _steps_within(self, sources: Sources, sizes: Sequence[int], budget: float) -> list[int]:
        def cost(steps: Sequence[int]) -> float:
            return sum(self._cost(dataset, thinned(picks, steps)) for dataset, picks in sources.values())

        steps = [1, 1]
        while cost(steps) > budget and (steps[0] < sizes[0] or steps[1] < sizes[1]):
            fewer_rows = [[2 * steps[0], steps[1]]] if steps[0] < sizes[0] else []
            fewer_columns = [[steps[0], 2 * steps[1]]] if steps[1] < sizes[1] else []
            steps = min(fewer_rows + fewer_columns, key=lambda each: (round(math.log(cost(each)), 1), max(each)))
        return steps

    def _coarsest(self, name: str, picks: Picks, pixels: int) -> tuple[Any, Picks]:
        """The overview level that still has a point for so many pixels a side, and the nearest points in it."""
        fitting = [
            (strides, level)
            for result, strides, level in self._levels
            if result == name and all(fits(pick, stride, pixels) for pick, stride in zip(picks, strides, strict=True))
        ]
        if not fitting:
            return self.contents.results[name].values, picks
        strides, level = max(fitting, key=lambda each: math.prod(each[0]))
        return level, [
            np.minimum((pick + stride // 2) // stride, size - 1)
            for pick, stride, size in zip(picks, strides, level.shape, strict=True)
        ]

    def _cost(self, dataset: Any, picks: Picks) -> float:
        if dataset.chunks:
            touched = math.prod(
                len(np.unique(pick // chunk)) for pick, chunk in zip(picks, dataset.chunks, strict=True)
            )
            # Chunks that are tiny on the disk still take their time to decompress.
            share = max(dataset.id.get_storage_size() / dataset.nbytes, 1 / 8)
            return float(touched * math.prod(dataset.chunks) * dataset.dtype.itemsize * share)
        lines, places = (np.unique(each) for each in offsets_of(dataset, picks))
        return float(len(lines) * (PAGE + np.minimum(np.diff(places), PAGE).sum()))

    def _read(self, dataset: Any, offset: int, size: int) -> Array:
        data = os.pread(self._descriptor, size, offset)
        if len(data) != size:
            raise ConfigError(f"{self._path} is cut short")
        return np.frombuffer(data, dataset.dtype)

    def _read_raw(self, dataset: Any, picks: Picks, stop: Callable[[], bool]) -> Array:
        (lines, rows), (places, columns) = (np.unique(each, return_inverse=True) for each in offsets_of(dataset, picks))
        start, width = dataset.id.get_offset(), dataset.dtype.itemsize
        breaks = np.flatnonzero((np.diff(places) > PAGE) | (np.diff(places // LONGEST_READ) > 0)) + 1
        runs = [
            (int(run[0]), int(run[-1] - run[0]) + width, (run - run[0]) // width) for run in np.split(places, breaks)
        ]
        # Told of all reads at once, a disk or a file server works on them side by side.
        for line in lines.tolist():
            for first, size, _ in runs:
                os.posix_fadvise(self._descriptor, start + line + first, size, os.POSIX_FADV_WILLNEED)
        plane = np.empty((len(lines), len(places)), dataset.dtype)
        for row, line in enumerate(lines.tolist()):
            if stop():
                raise Cancelled
            plane[row] = np.concatenate(
                [self._read(dataset, start + line + first, size)[taken] for first, size, taken in runs]
            )
        return np.asarray(plane[rows][:, columns])

    def _read_chunk(self, name: str, corner: tuple[int, ...]) -> Array:
        dataset = self._file[name]
        return np.asarray(
            dataset[tuple(slice(n * size, (n + 1) * size) for n, size in zip(corner, dataset.chunks, strict=True))]
        )

    def _read_packed(self, dataset: Any, picks: Picks, stop: Callable[[], bool]) -> Array:
        sides = [axis for axis, pick in enumerate(picks) if np.ndim(pick)]
        corner: list[Any] = [pick // size for pick, size in zip(picks, dataset.chunks, strict=True)]
        within: list[Any] = [pick % size for pick, size in zip(picks, dataset.chunks, strict=True)]
        plane = np.empty([len(corner[axis]) for axis in sides], dataset.dtype)
        for chunk in itertools.product(*(np.unique(each).tolist() for each in corner)):
            if stop():
                raise Cancelled
            places = np.ix_(*(corner[axis] == chunk[axis] for axis in sides))
            key = list(within)
            for axis, place in zip(sides, places, strict=True):
                key[axis] = within[axis][place]
            plane[places] = self._chunk(dataset.name, chunk)[tuple(key)]
        return np.atleast_2d(plane)


def sides_of(picks: Picks) -> list[Array]:
    return [pick for pick in picks if isinstance(pick, np.ndarray) and pick.ndim]


def thinned(picks: Picks, steps: Sequence[int]) -> Picks:
    remaining = iter(steps[-len(sides_of(picks)) :])
    return [pick[:: next(remaining)] if isinstance(pick, np.ndarray) and pick.ndim else pick for pick in picks]


def distinct(picks: Picks) -> Array:
    """The number of different points along each side."""
    return np.array([len(np.unique(side)) for side in sides_of(picks)])


def fits(pick: int | Array, stride: int, pixels: int) -> bool:
    if not isinstance(pick, np.ndarray):
        return pick % stride == 0
    return stride == 1 or len(pick) == 1 or bool(stride <= 1.25 * pixels * np.median(np.abs(np.diff(pick))))


def offsets_of(dataset: Any, picks: Picks) -> tuple[Array, Array]:
    """In bytes: where each line of the plane begins, and where each point lies within its line."""
    parts = [pick * math.prod(dataset.shape[axis + 1 :]) * dataset.dtype.itemsize for axis, pick in enumerate(picks)]
    lines, places = [np.zeros(1, np.int64), *sides_of(parts)][-2:]
    return lines + sum(part for part in parts if not np.ndim(part)), places
