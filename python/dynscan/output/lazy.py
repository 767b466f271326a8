"""The arrays and the index that let xarray handle an output of any size without reading it."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing
from xarray.indexes import PandasIndex

from ..errors import ConfigError
from .contents import Array, Values, Variable, arranged
from .file import open_file
from .formula import MOST_STORED, Formula


class FileValues:
    """A dataset whose file is opened anew for each read.

    So no buffer of HDF5's can hold stale zeros of a running scan, other libraries can open the file with settings of
    their own, and the Dataset can be sent to other processes.
    """

    def __init__(self, dataset: Any):
        self.shape: tuple[int, ...] = dataset.shape
        self.dtype: np.dtype[Any] = np.dtype(dataset.dtype.str)
        self._path, self._name = Path(dataset.file.filename).absolute(), dataset.name
        self._scan = self._identity(dataset.file)

    @staticmethod
    def _identity(file: Any) -> tuple[object, object]:
        return file.attrs.get("created"), file.attrs.get("config")

    def __getitem__(self, key: tuple[slice, ...]) -> Array:
        with open_file(self._path) as file:
            if self._identity(file) != self._scan:
                raise ConfigError(f"{self._path} has been replaced by another scan since it was opened; open it again")
            return np.asarray(file[self._name][key])


class Masked:
    """A result of an unfinished scan, with NaN wherever one of its markers is 0."""

    def __init__(self, result: Variable, markers: Sequence[Variable]):
        self._result, self._markers = result, markers
        self.shape = result.values.shape
        stored = result.values.dtype
        self.dtype: np.dtype[Any] = (
            stored if stored.kind == "f" else np.dtype(float if stored.kind in "biu" else object)
        )

    def __getitem__(self, key: tuple[slice, ...]) -> Array:
        parts = dict(zip(self._result.dimensions, key, strict=True))
        # Markers first: a running scan writes them last, so what they vouch for is then on the disk.
        markers = [each.values[tuple(parts[name] for name in each.dimensions)] for each in self._markers]
        values = np.array(self._result.values[key], self.dtype)
        for marker, read in zip(self._markers, markers, strict=True):
            np.copyto(values, np.nan, where=arranged(np.asarray(read), marker.dimensions, list(parts)) == 0)
        return values


class Adapter(BackendArray):
    """Serves all of xarray's kinds of indexing from values that take only slices."""

    def __init__(self, values: Values):
        self._values, self.shape, self.dtype = values, values.shape, values.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._select)

    def _select(self, key: tuple[Any, ...]) -> Array:
        single = tuple(axis for axis, part in enumerate(key) if not isinstance(part, slice) and np.ndim(part) == 0)
        return self._read(key).squeeze(single)

    def _read(self, key: tuple[Any, ...]) -> Array:
        axis = next((axis for axis, part in enumerate(key) if not isinstance(part, slice)), None)
        if axis is None:
            return np.asarray(self._values[key])
        # Listed indices may lie a terabyte apart, so they are read in groups of near neighbours.
        listed = np.atleast_1d(key[axis])
        blocks = []
        for group in np.split(listed, np.flatnonzero(np.diff(listed) > self._nearby(axis)) + 1):
            span = slice(int(group[0]), int(group[-1]) + 1) if len(group) else slice(0, 0)
            blocks.append(self._read((*key[:axis], span, *key[axis + 1 :])).take(group - span.start, axis))
        return np.concatenate(blocks, axis)

    def _nearby(self, axis: int) -> int:
        """The widest gap between two indices that costs less to read through than to open the file again."""
        return max(1, 2**14 // max(1, int(np.prod(self.shape[axis + 1 :]))))


def lazily(values: Values, remember: bool = False) -> Any:
    """Data for an `xarray.Variable`, wrapped as `xarray.open_dataset` does it. `remember` keeps what has been read."""
    data: Any = indexing.LazilyIndexedArray(Adapter(values))
    data = indexing.CopyOnWriteArray(data)
    return indexing.MemoryCachedArray(data) if remember else data  # type: ignore[no-untyped-call]


class FormulaIndex(xr.Index):
    """Makes `sel` work along an axis whose values would not fit in memory. A short part gets an ordinary index."""

    def __init__(self, dimension: str, formula: Formula, points: range):
        self._dimension, self._formula, self._points = dimension, formula, points

    def create_variables(self, variables: Mapping[Any, xr.Variable] | None = None) -> dict[Hashable, xr.Variable]:
        """xarray passes the coordinate as it was before a selection, and takes the one that goes with this index."""
        ((name, before),) = (variables or {self._dimension: xr.Variable((), 0)}).items()
        whole = xr.Variable(self._dimension, lazily(self._formula), before.attrs)
        start, stop, step = self._points.start, self._points.stop, self._points.step
        return {name: whole[start : stop if stop >= 0 else None : step]}

    def rename(self, name_dict: Mapping[Any, Hashable], dims_dict: Mapping[Any, Hashable]) -> "FormulaIndex":
        return FormulaIndex(str(dims_dict.get(self._dimension, self._dimension)), self._formula, self._points)

    def _ordinary(self, positions: Array) -> PandasIndex:
        positions = np.where(positions < 0, positions + len(self._points), positions)
        return PandasIndex(self._formula.at(self._points.start + positions * self._points.step), self._dimension)

    def isel(self, indexers: Mapping[Any, Any]) -> xr.Index | None:
        part = indexers[self._dimension]
        if isinstance(part, slice):
            kept = range(len(self._points))[part]
            if len(kept) > MOST_STORED:
                return FormulaIndex(self._dimension, self._formula, self._points[part])
            return self._ordinary(np.arange(kept.start, kept.stop, kept.step))
        along_itself = np.ndim(part) == 1 and getattr(part, "dims", (self._dimension,)) == (self._dimension,)
        return self._ordinary(np.asarray(part)) if along_itself else None

    def sel(self, labels: dict[Any, Any], **options: Any) -> indexing.IndexSelResult:
        (wanted,) = labels.values()
        if isinstance(wanted, slice):
            first, last = self._formula.at([self._points[0], self._points[-1]])
            start, stop = first if wanted.start is None else wanted.start, last if wanted.stop is None else wanted.stop
            ordered = (stop - start) * (last - first) >= 0
            ends = self._formula.between(start, stop, self._points) if ordered else (0, 0)
            return indexing.IndexSelResult({self._dimension: slice(*ends, wanted.step)})
        # An ordinary index of the wanted values' neighbours decides, so that `method` and `tolerance` work as ever.
        after = [self._formula.between(value, value, self._points)[0] for value in np.ravel(wanted)]
        near = np.unique(np.clip(np.add.outer(np.array(after, int), [-1, 0]), 0, len(self._points) - 1))
        found = self._ordinary(near).sel(labels, **options).dim_indexers[self._dimension]
        positions = near[np.asarray(found)]
        return indexing.IndexSelResult(
            {self._dimension: found.copy(data=positions) if hasattr(found, "dims") else positions}
        )

    def equals(self, other: xr.Index, *, exclude: frozenset[Hashable] | None = None) -> bool:
        return isinstance(other, FormulaIndex) and (other._formula, other._points) == (self._formula, self._points)
