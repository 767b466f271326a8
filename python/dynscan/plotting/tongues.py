"""Colours for a quantity that locks to ratios of whole numbers, as a winding number does in its tongues."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from .colours import MOST_LISTED, Paint, paint_categories
from .dimensions import Dimension
from .marks import INFERRED, Data
from .options import Options
from .reading import read
from .scales import paint_linear
from .view import View

# Dark, so that the tongues stand out, and clear of the light grey and the white that mark missing points.
UNLOCKED = LinearSegmentedColormap.from_list("unlocked", ["#0c0c12", "#6a6a76"])
MOST_NAMED = 13  # The ratios from 0/1 to 1/1 with a denominator of up to 6.


def paint_tongues(view: View, order: Sequence[Dimension], data: Data, options: Options) -> Paint | None:
    """Each ratio gets a colour, and the rest a grey scale. None if the result has no ratios, or is nowhere locked."""
    numerators, denominators = view.ancillary("numerator"), view.ancillary("denominator")
    if numerators is None or denominators is None:
        return None
    p, q = (np.broadcast_to(read(each, order), data.values.shape) for each in (numerators, denominators))
    # At an inferred point the quantity is missing, but its ratio may have been filled in.
    inferred = data.marks.get(INFERRED, np.zeros_like(data.good))
    locked = (data.good | inferred) & (q > 0)
    marks = {mark: mask & ~locked for mark, mask in data.marks.items() if (mask & ~locked).any()}
    if not locked.any():
        return None
    # Ratios are in lowest terms, so equal ones have equal quotients, and these sort them for the legend.
    _, first, inverse = np.unique(p[locked] / q[locked], return_index=True, return_inverse=True)
    ranks = np.zeros(data.values.shape, int)
    ranks[locked] = inverse
    names = np.column_stack([p[locked][first], q[locked][first]]).astype(int)
    tongues = paint_categories(
        Data(ranks, marks, locked),
        lambda rank: "{}/{}".format(*names[rank]).replace("-", "\N{MINUS SIGN}"),
        -MOST_LISTED,  # A rank is no number whose colour should be the same in every picture.
        options.colours,
        MOST_NAMED,
    )
    rest = paint_linear(
        Data(data.values, marks, data.good & ~locked), replace(options, colours=UNLOCKED), outliers=False
    )
    rest.rgb[locked] = tongues.rgb[locked]
    return Paint(rest.rgb, tongues.legends, rest.bars)
