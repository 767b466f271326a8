"""The datasets of an output with their dimensions and attributes, in one form for files, memory and xarray."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import earlier
from .formula import Formula

Array = NDArray[Any]

# The dataset that tells which values are computed, for each value of a result's attribute `per`.
MARKERS = {"point": "status", "bundle": "bundle_status"}


class Values(Protocol):
    """An array that may be far too large to read at once. It takes a slice with a positive step for each dimension."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __getitem__(self, key: tuple[slice, ...], /) -> Any: ...


@dataclass(frozen=True, eq=False)
class Variable:
    dimensions: tuple[str, ...]
    values: Values
    attributes: Mapping[str, Any]
    chunks: tuple[int, ...] | None = None  # Of a packed file.

    def text(self, attribute: str) -> str:
        return as_text(self.attributes.get(attribute, ""))

    def read(self) -> Array:
        return np.asarray(self.values[(slice(None),) * len(self.dimensions)])


@dataclass(frozen=True)
class Contents:
    scales: dict[str, Variable]  # The coordinates of the dimension with the same name.
    columns: dict[str, Variable]  # Of tables, each along its table's rows.
    results: dict[str, Variable]
    attributes: Mapping[str, Any]

    def markers(self, result: Variable) -> list[str]:
        """The names of the markers that must all be non-zero for a value of the result to be computed."""
        named = [MARKERS.get(result.text("per")), *result.text("ancillary_variables").split()]
        return [
            name
            for name in MARKERS.values()
            if name in named and name in self.results and set(self.results[name].dimensions) <= set(result.dimensions)
        ]


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def arranged(values: Array, dimensions: Sequence[Hashable], order: Sequence[Hashable]) -> Array:
    """Gives the values one axis for each of `order`, of length 1 where they lack it. All others have length 1."""
    sizes = dict(zip(dimensions, values.shape, strict=True))
    shared = [dimensions.index(each) for each in order if each in sizes]
    return np.moveaxis(values, shared, range(len(shared))).reshape([sizes.get(each, 1) for each in order])


def contents_of(
    variables: Mapping[str, Variable], attributes: Mapping[str, Any], columns: Sequence[str] = ()
) -> Contents:
    """Sorts an output's datasets by their use, and gives each the attributes that an older output lacks.

    Tables' columns are those in `columns`, and those that a result names as its `coordinates`.
    """
    scales = {name: each for name, each in variables.items() if each.dimensions == (name,)}
    named = [*columns, *(name for each in variables.values() for name in each.text("coordinates").split())]
    tables = {name: variables[name] for name in named if name in variables and name not in scales}
    results = {name: each for name, each in sorted(variables.items()) if name not in scales and name not in tables}

    axes = {axis for marker in MARKERS.values() if marker in results for axis in results[marker].dimensions}
    for name, scale in scales.items():
        role = "axis" if name in axes else "component" if scale.values.dtype.kind in "OSU" else earlier.role_of(name)
        scales[name] = replace(scale, attributes={"role": role, **scale.attributes})
    config = as_text(attributes.get("config", ""))
    results = {name: described(name, results, config) for name in results}

    # xarray has no groups within a Dataset. The slash stays only where a parameter has taken the other name.
    flat = {name: name if name.replace("/", "_") in variables else name.replace("/", "_") for name in results}
    return Contents(scales, tables, {flat[name]: each for name, each in results.items()}, attributes)


def described(name: str, results: Mapping[str, Variable], config: str) -> Variable:
    result = results[name]
    if "per" in result.attributes:
        return result
    found = earlier.attributes_of(name, config)
    if ancillaries := [each for each in found.pop("ancillary_variables", "").split() if each in results]:
        found["ancillary_variables"] = " ".join(ancillaries)
    if "flag_values" in found:
        found["flag_values"] = np.array(found["flag_values"]).astype(result.values.dtype)
    # A dataset that the user has added is for points if it has all the scan's axes.
    status = results.get(MARKERS["point"])
    per = "point" if status and set(status.dimensions) <= set(result.dimensions) else "bundle"
    return replace(result, attributes={"per": per, **found, **result.attributes})


def range_without_values(name: str, size: int, attributes: Mapping[str, Any]) -> Variable:
    """The scale of an axis that is so long that only its ends are stored."""
    return Variable((name,), Formula.of(attributes, size), attributes)
