"""One result over a rectangle of points, with the reasons for its gaps, and the bytes in which a page gets it."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..output.contents import Array, Contents, Variable
from ..plotting.marks import load
from ..plotting.results import Output
from ..plotting.view import make_views

# In place of the number of a mark, for a point of which the answer knows nothing.
OUTSIDE = 255
MOST_WORDS = 4096


def classified(contents: Contents, name: str, planes: Mapping[str, Array]) -> tuple[Array, Array, dict[str, Any]]:
    """The values, each point's mark counted from 1, and what the marks and words mean.

    `planes` has the result and its markers, by row and column.
    """
    flat = {key: Variable(("row", "column"), plane, contents.results[key].attributes) for key, plane in planes.items()}
    output = Output(Contents({}, {}, flat, {}))
    view = make_views(output, [output.results[name]], [])[0]
    data = load(view, view.result.dimensions)
    marks = np.zeros(data.values.shape, np.uint8)
    for number, mask in enumerate(data.marks.values(), 1):
        np.putmask(marks, mask, number)
    told: dict[str, Any] = {"marks": [{"label": each.label, "colour": each.colour} for each in data.marks]}
    # Values this close to 0 are neutral. It follows the orbit's length, which the page can change.
    told["zero"] = 10 * float(contents.results[name].attributes.get("resolution", 0))
    values = data.values
    if view.result.words:
        values = values % 2**31
        numbers, first, areas = np.unique(values, return_index=True, return_counts=True)
        words = planes[name].ravel()
        largest = np.argsort(-areas)[:MOST_WORDS]
        told["words"] = {int(numbers[each]): words[first[each]][:200].decode(errors="replace") for each in largest}
    return values, marks, told


def encoded(told: Mapping[str, Any], *arrays: Array) -> bytes:
    """The length of a JSON header, the header, and the arrays that it lists. Each part fills whole 8-byte words."""
    small = [narrowed(each) for each in arrays]
    header = json.dumps({**told, "arrays": [{"type": each.dtype.name, "shape": each.shape} for each in small]}).encode()
    parts = [len(header).to_bytes(8, "little"), header, *(each.tobytes() for each in small)]
    return b"".join(piece for part in parts for piece in (part, b" " * (-len(part) % 8)))


def narrowed(values: Array) -> Array:
    """A tunnel is slow, and a period fits a byte."""
    if values.dtype.kind == "f" or values.dtype == np.uint8 or not values.size:
        return values
    low, high = values.min(), values.max()
    fitting = (
        each for each in (np.int8, np.int16, np.int32) if np.iinfo(each).min <= low and high <= np.iinfo(each).max
    )
    return values.astype(next(fitting, np.float64))
