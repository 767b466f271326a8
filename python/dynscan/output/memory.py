"""What a scan gives in memory, in the form that a file's contents have."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .contents import Array, Contents, Variable, contents_of, range_without_values

# As the compiled module gives it: the name, the dimensions, the shape, NumPy's name of the type, the content and the
# attributes. The content is labels, the bytes of the values, or None for a range that is too long to write out.
NativeVariable = tuple[str, list[str], list[int], str, list[str] | Array | None, dict[str, Any]]
# Each dataset is its dimensions' names, its values and its attributes. An axis may lack its values as in a file.
Datasets = Mapping[str, tuple[Sequence[str], Array | None, Mapping[str, Any]]]


def contents_in_memory(variables: Datasets, attributes: Mapping[str, Any]) -> Contents:
    sizes = {
        dimension: size
        for dimensions, values, _ in variables.values()
        if values is not None
        for dimension, size in zip(dimensions, values.shape, strict=True)
    }
    found = {
        name: range_without_values(name, sizes[name], own)
        if values is None
        else Variable(tuple(dimensions), values, own)
        for name, (dimensions, values, own) in variables.items()
    }
    return contents_of(found, attributes)


def contents_of_native(variables: Sequence[NativeVariable], attributes: Mapping[str, Any]) -> Contents:
    """Nothing is copied. A result that is only described has zeros, which take no memory."""

    def values(content: list[str] | Array | None, shape: list[int], dtype: str, is_result: bool) -> Array | None:
        if isinstance(content, list):
            return np.array(content)
        if content is None:
            return np.broadcast_to(np.zeros((), dtype), shape) if is_result else None
        return content.view(dtype).reshape(shape)

    def as_in_a_file(given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: np.array(value) if isinstance(value, list) else value for name, value in given.items()}

    return contents_in_memory(
        {
            name: (dimensions, values(content, shape, dtype, dimensions != [name]), as_in_a_file(own))
            for name, dimensions, shape, dtype, content, own in variables
        },
        as_in_a_file(attributes),
    )
