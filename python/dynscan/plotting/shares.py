"""The diagram of basin shares: along one parameter, a band for each family of attractors."""

import numpy as np
from matplotlib.axes import Axes

from .colours import paint_categories
from .curves import load_curves
from .dimensions import Dimension
from .families import family_table
from .legends import add_legend, swatches
from .marks import Data, Mark
from .options import Options
from .panel import label, scale_axis
from .reading import read
from .view import View

MOST_BANDS = 256
OTHERS = Mark("none of them", "#ffffff")


def draw_shares(axes: Axes, view: View, across: Dimension, labels: Dimension, options: Options) -> None:
    view, x, data, title = load_curves(view, [across, labels])
    found = family_table(view)
    assert found is not None
    families = np.nan_to_num(read(found[0], [across, labels]), nan=-1).astype(np.int64)
    used = data.good & (families >= 0)
    painted = paint_categories(Data(families, {}, used), str, 0, options.colours)

    ascending = np.argsort(x)
    x, shares = x[ascending], np.where(used, data.values, 0)[ascending]
    families, rgb = np.where(used, families, -1)[ascending], painted.rgb[ascending]
    numbers, counts = np.unique(families[families >= 0], return_counts=True)
    below = np.zeros(len(x))
    for family in np.sort(numbers[np.argsort(-counts, kind="stable")[:MOST_BANDS]]):
        own = families == family
        above = below + (shares * own).sum(axis=1)
        axes.fill_between(x, below, above, step="mid", color=rgb[own][0] / 255, linewidth=0)
        below = above
    scale_axis(axes, "x", across, float(x[0]), float(x[-1]))
    low, high = options.limits
    axes.set_ylim(0 if low is None else low, 1 if high is None else high)
    label(axes, view, title, view.result.title, options)
    rest = [OTHERS] if (below < 1 - 1e-9).any() else []
    add_legend(axes, [swatches(marks + rest) for marks in painted.legends], "family", options.clabel)
