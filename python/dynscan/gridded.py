"""Turns xarray's DataArrays into the entries of `system.data` that state gridded data."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynscan.errors import ConfigError


def called_names(config: Mapping[str, Any]) -> set[str]:
    """The names that the config's expressions call as functions."""
    return {name for text in _texts(config, depth=5) for name in re.findall(r"(\w+)\s*\(", text)}


def is_labelled(value: Any) -> bool:
    """Whether this is a DataArray that has numbers or times as the coordinates of each dimension."""
    if not hasattr(value, "dims") or not hasattr(value, "coords") or not value.dims:
        return False
    return all(
        size == 1 or (name in value.coords and (value[name].dtype.kind in "iufMm" or "units" in value[name].encoding))
        for name, size in zip(value.dims, value.shape, strict=True)
    )


def counts_nodes(array: Any) -> bool:
    """Whether a DataArray looks like a network's vector or matrix."""
    return bool(array.ndim <= 2 and all(np.array_equal(array[name], range(array.sizes[name])) for name in array.dims))


def with_coordinates(entry: Mapping[str, Any], title: str) -> dict[str, Any]:
    """Adds those of the DataArray in `values`. The entry's own win."""
    array = entry["values"]
    given = entry.get("coordinates", {})
    if not isinstance(given, Mapping):
        return dict(entry)
    own = {name: given[name] if name in given else _coordinates(array, name, title) for name in array.dims}
    return {**entry, "coordinates": own | dict(given)}


def grid_values(values: Any, title: str) -> NDArray[Any]:
    """With NaN for masked values. Single precision stays, as it takes half the memory."""
    try:
        array = values if np.ma.isMaskedArray(values) else np.asarray(values)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{title} cannot be read as an array: {error}") from error
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise ConfigError(f"{title} must be an array of real numbers")
    precision = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    return np.ascontiguousarray(np.ma.filled(array.astype(precision, copy=False), np.nan))


def _coordinates(array: Any, name: Any, title: str) -> NDArray[Any]:
    """Times that xarray has decoded get the numbers of their file again."""
    if name not in array.coords and array.sizes[name] > 1:
        raise ConfigError(f"{title} has no coordinates along {name}; add them with assign_coords")
    variable = array[name].variable
    if variable.dtype.kind not in "iuf" and "units" in variable.encoding:
        from xarray.conventions import encode_cf_variable

        variable = variable.to_base_variable().copy()
        variable.encoding["dtype"] = np.dtype(np.float64)
        variable = encode_cf_variable(variable)
    if variable.dtype.kind not in "iuf":
        if variable.size == 1:
            return np.zeros(1)
        raise ConfigError(
            f"{title} has {variable.dtype} along {name}, but needs numbers; for hours from the first time, use "
            f"assign_coords({name}=(a.{name} - a.{name}[0]) / np.timedelta64(1, 'h'))"
        )
    return np.asarray(variable.values, np.float64)


def _texts(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple) and depth > 0:
        items = [item for key, item in value.items() if key != "data"] if isinstance(value, Mapping) else value
        for item in items:
            yield from _texts(item, depth - 1)
