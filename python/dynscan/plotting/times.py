"""The times at which samples and snapshots were taken."""

import numpy as np

from .dimensions import Array, Dimension
from .marks import NOT_COMPUTED, load
from .view import View

RECORDS = {"sample": "last_times", "snapshot": "snapshot_times"}


def times(view: View, dimension: Dimension) -> Array | None:
    """Those of the picked samples, if the file has them and they belong to a single orbit."""
    record = view.output.results.get(RECORDS.get(dimension.name, ""))
    if record is None or record is view.result or not set(record.dimensions) <= set(view.picks):
        return None
    if any(each is not dimension for each in view.of(record).free()):
        return None
    data = load(view.of(record), [dimension])
    return None if NOT_COMPUTED in data.marks or np.isnan(data.values).all() else data.values
