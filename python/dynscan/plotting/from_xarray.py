"""Takes a Dataset back to the form of an output, whatever the user has selected from it or transposed."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..output.contents import Array, Contents, Variable, arranged, contents_of

if TYPE_CHECKING:
    import xarray as xr


class Selection:
    """An xarray variable with the given dimensions, of which those that it lacks have length 1. It stays lazy."""

    def __init__(self, variable: "xr.Variable", dimensions: tuple[str, ...]):
        self._variable, self._dimensions = variable, dimensions
        self.shape = tuple(variable.sizes.get(name, 1) for name in dimensions)
        stored = np.dtype(variable.attrs.get("stored_type", variable.dtype))
        # With NaNs among them, words have become objects.
        self._words = variable.dtype.kind == "O" and stored.kind == "S"
        self.dtype: np.dtype[Any] = stored if self._words else variable.dtype

    def __getitem__(self, key: tuple[slice, ...]) -> Array:
        parts = {name: part for name, part in zip(self._dimensions, key, strict=True) if name in self._variable.dims}
        part = self._variable.isel(parts)
        values = arranged(part.values, part.dims, self._dimensions)
        # Only NaN differs from itself.
        return np.where(values != values, b"", values).astype(self.dtype) if self._words else values


def contents_of_dataset(dataset: "xr.Dataset") -> Contents:
    """A dimension that `sel` has cut down to one point comes back with length 1, so that the caption can name it."""
    single = {name for name, each in dataset.coords.items() if each.ndim == 0}
    variables: dict[str, Variable] = {}
    columns: list[str] = []
    for key, each in dataset.variables.items():
        name, attributes = str(key), dict(each.attrs)
        stored = str(attributes.get("stored_dimensions", "")).split()
        kept = [dimension for dimension in stored if dimension in each.dims or dimension in single]
        dimensions = (*kept, *(str(dimension) for dimension in each.dims if dimension not in stored))
        if key in dataset.coords:
            if key in dataset.dims or (key in single and not stored):
                dimensions, attributes["selected"] = (name,), key in single
            elif len(stored) == 1 and dimensions == tuple(stored):
                columns.append(name)
            else:
                continue  # A coordinate of the user's own.
        elif each.dtype.kind == "b":
            attributes = {
                "per": attributes.get("per", "point")
            }  # A comparison inherits attributes that are not about it.
        chunks = each.encoding.get("preferred_chunks")
        sizes = tuple(chunks.get(dimension, 1) for dimension in dimensions) if chunks else None
        variables[name] = Variable(dimensions, Selection(each, dimensions), attributes, sizes)
    return contents_of(variables, dataset.attrs, columns)
