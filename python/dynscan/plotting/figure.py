"""Arranges the panels: in a figure of their own, or in the user's axes."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import ConfigError
from .choice import Panel
from .options import Options
from .room import figure_of, kept_in_place

MOST_PANELS = 36
MOST_PIXELS = 10**8
# Matplotlib reads these only while it saves. Text stays text, in the kind of font that journals accept.
SAVING: dict[Any, Any] = {
    "agg.path.chunksize": 10_000,
    "image.composite_image": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "dynscan",
}


class Picture(Figure):
    """A figure that pyplot does not know of. So it is freed like any object, and a notebook shows it just once."""

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with rc_context(SAVING):
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """IPython shows a plain Figure only after pyplot has been used."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=self.dpi)
        return picture.getvalue(), {"width": round(100 * self.get_figwidth())}


def compose(panels: list[Panel], options: Options, size: tuple[float, float] | None, dpi: float) -> Figure:
    count = len(panels)
    if count > MOST_PANELS:
        raise ConfigError(f"the picture would have {count} panels, and {MOST_PANELS} is the most; name fewer")
    flat = all(len(panel.over) == 1 for panel in panels)
    if size is not None:
        # As many columns as bring the panels closest to their usual shape.
        excess = size[0] / size[1] / (3 if flat else 1.8)
        columns = min(range(1, count + 1), key=lambda n: abs(math.log(excess * math.ceil(count / n) / n)))
    else:
        columns = 1 if count == 1 or (flat and count <= 4) else 2 if count <= 6 else 3
    rows = math.ceil(count / columns)
    # In a stack of curves, the first panel is the main one.
    heights = [1.0] * rows if not flat or columns > 1 else [1.9] + [1.0] * (rows - 1)
    size = size or (7.2 if columns == 1 else 6.2 * columns, sum(heights) * (2.1 if flat and columns == 1 else 4.4))
    if size[0] * size[1] * dpi**2 > MOST_PIXELS:
        raise ConfigError(
            f"{size[0]:g} x {size[1]:g} inches at {dpi:g} dpi are over {MOST_PIXELS:,} pixels; lower --dpi"
        )
    figure = Picture(figsize=size, dpi=dpi, layout="constrained")
    grid = figure.add_gridspec(rows, columns, height_ratios=heights, wspace=0.05)
    if count > 1 and options.title:
        figure.suptitle(options.title, parse_math=True)
        options = replace(options, title=None)
    frames = [figure.add_subplot(grid[divmod(number, columns)]) for number in range(count)]
    for panel, axes in zip(panels, frames, strict=True):
        panel.draw(axes, options)
    figure.align_ylabels(frames)
    return figure


def draw_into(frames: Sequence[Axes], panels: list[Panel], options: Options) -> Figure:
    """Returns the figure that the axes belong to."""
    if len(frames) < len(panels):
        raise ConfigError(
            f"the picture has {len(panels)} panels, and ax only {len(frames)}; name fewer results, or pass more axes"
        )
    for panel, axes in zip(panels, frames, strict=False):
        with kept_in_place(axes):
            panel.draw(axes, options)
    return figure_of(frames[0])
