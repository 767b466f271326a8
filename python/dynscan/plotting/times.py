"""The times at which samples and snapshots were taken."""

import numpy as np

from ..output.contents import Array
from .dimensions import Dimension
from .marks import NOT_COMPUTED, load
from .results import Kind
from .view import View


def times(view: View, dimension: Dimension) -> Array | None:
    """Those of the picked samples, if the file has them and they belong to a single orbit."""
    record = view.ancillary(Kind.TIMES)
    if record is None or dimension not in record.picks or any(each is not dimension for each in record.free()):
        return None
    data = load(record, [dimension])
    return None if NOT_COMPUTED in data.marks or np.isnan(data.values).all() else data.values
