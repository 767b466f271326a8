"""Outputs as `xarray.Dataset`s, from a file or from memory."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import xarray as xr
from xarray.indexes import PandasIndex

from .errors import ConfigError
from .output.contents import MARKERS, Array, Contents, Values, Variable, as_text
from .output.file import audit_attributes, complete_record, open_file, read_contents
from .output.formula import Formula
from .output.lazy import FileValues, FormulaIndex, Masked, lazily

# Markers with more values take too long to read on opening. The checkpoint then tells whether the scan is complete.
MOST_MARKERS_READ = 10**7


def open(path: str | os.PathLike[str]) -> xr.Dataset:
    """Opens the output of a scan, finished or not. Values are read only when they are used.

    What is not computed reads as NaN, so the integers of an unfinished scan come as floats. The file is neither locked
    nor kept open. Raises ConfigError if it is not an output of dynscan.
    """
    if not isinstance(path, str | os.PathLike):
        raise ConfigError(f"open takes the path of an output, not a {type(path).__name__}")
    path = Path(path).expanduser()
    with open_file(path) as file:
        contents = read_contents(file)
        markers = markers_in(contents)
        small = all(math.prod(marker.values.shape) <= MOST_MARKERS_READ for marker in markers)
        record = complete_record(file)
        complete = all(marker.read().all() for marker in markers) if small else record is not None
        results = {name: replace(each, values=FileValues(each.values)) for name, each in contents.results.items()}
        dataset = assemble(
            replace(contents, results=results), complete, lambda values: lazily(values, remember=complete)
        )
    dataset.attrs |= audit_attributes(contents, record)
    dataset.encoding["source"] = str(path.absolute())
    return dataset


def from_memory(contents: Contents, complete: bool = True) -> xr.Dataset:
    """Gives what `open` would give for a file with these contents, without copying the arrays."""

    def in_place(values: Values) -> Array:
        """A scan may still be filling its arrays, and indexing one without dimensions would copy its value."""
        return values if isinstance(values, np.ndarray) else values[(slice(None),) * len(values.shape)]

    return assemble(contents, complete, in_place)


def markers_in(contents: Contents) -> list[Variable]:
    return [contents.results[name] for name in MARKERS.values() if name in contents.results]


def assemble(contents: Contents, complete: bool, to_data: Callable[[Values], Any]) -> xr.Dataset:
    """`to_data` turns a result's values into something that xarray can hold."""
    results = {}
    for name, result in contents.results.items():
        markers = [contents.results[marker] for marker in contents.markers(result)]
        whole = complete or name in MARKERS.values() or result.text("per") == "mesh"
        values = result.values if whole else Masked(result, markers)
        results[name] = xr.Variable(result.dimensions, to_data(values), kept_attributes(result))
        if result.chunks:
            results[name].encoding["preferred_chunks"] = dict(zip(result.dimensions, result.chunks, strict=True))

    coordinates = {
        name: xr.Variable(column.dimensions, column.read(), kept_attributes(column))
        for name, column in contents.columns.items()
    }
    indexes: dict[str, xr.Index] = {}
    for name, scale in contents.scales.items():
        if isinstance(scale.values, Formula):
            coordinates[name] = xr.Variable(name, lazily(scale.values), dict(scale.attributes))
            indexes[name] = FormulaIndex(name, scale.values, range(scale.values.size))
        else:
            labelled = scale.values.dtype.kind in "OSU"
            points = np.array([as_text(label) for label in scale.read()]) if labelled else scale.read()
            # pandas would copy the points, which for millions takes as long as a GPU needs for their orbits.
            indexes[name] = PandasIndex(points if labelled else pd.Index(points, copy=False), name, points.dtype)
            coordinates[name] = indexes[name].create_variables()[name]
            coordinates[name].attrs = dict(scale.attributes)
    return xr.Dataset(results, xr.Coordinates(coordinates, indexes), dict(contents.attributes))


def kept_attributes(variable: Variable) -> dict[str, Any]:
    """Adds what `plot` needs to know after NaNs have made integers into floats, or `sel` has taken a dimension away."""
    # xarray tells the coordinates by other means, and writes this attribute itself.
    kept = {name: value for name, value in variable.attributes.items() if name != "coordinates"}
    return kept | {"stored_type": str(variable.values.dtype), "stored_dimensions": " ".join(variable.dimensions)}
