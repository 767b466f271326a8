"""Attractors that have been matched across parameters, so that each keeps its colour."""

from collections.abc import Sequence

import numpy as np

from ..output.contents import Array
from .dimensions import Dimension, Role
from .marks import NOT_COMPUTED, Data
from .reading import read
from .results import Kind
from .view import View


def family_table(view: View) -> tuple[View, Dimension] | None:
    """The families at the view's parameters, and the dimension of labels. None if the output has none."""
    table = view.output.ancillary(view.result, Kind.FAMILIES)
    labels = next((each for each in table.dimensions if each.role is Role.INDEX), None) if table else None
    if table is None or labels is None or not set(table.dimensions) <= {*view.picks, labels}:
        return None
    return View(
        view.output, table, {each: view.picks.get(each, each.everything()) for each in table.dimensions}
    ), labels


def as_families(view: View, order: Sequence[Dimension], data: Data) -> Data | None:
    """Labels, each replaced by its family. None if there are none, or not yet."""
    if not (found := family_table(view)):
        return None
    table, labels = found
    families = np.nan_to_num(read(table, [*order, labels]), nan=-1).astype(np.int64)
    if not np.array_equal(labels.at(np.arange(labels.size)), np.arange(labels.size)) or families.max() < 0:
        return None
    rows = np.where(data.good, data.values, 0)[..., None]
    values: Array = np.take_along_axis(families, rows, -1)[..., 0]
    missing = data.good & (values < 0)
    marks = data.marks | ({NOT_COMPUTED: missing | data.marks.get(NOT_COMPUTED, False)} if missing.any() else {})
    return Data(values, marks, data.good & ~missing)
