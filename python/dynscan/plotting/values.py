"""Results of a single point have no picture, so one panel writes them all out."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from .marks import load
from .panel import quantity, shortened
from .reading import read, word_reader
from .view import View

# As many lines as fit in a panel at the usual size of type.
FULL_PANEL = 22


def draw_values(axes: Axes, views: Sequence[View]) -> None:
    lines: list[str] = []
    for caption in dict.fromkeys(view.caption() for view in views):
        lines += ["", f"At {caption}:"] if caption else []
        lines += [line for view in views if view.caption() == caption for line in describe(view)]
    size = 10 * min(1, FULL_PANEL / len(lines))
    axes.text(0.04, 1, "\n".join(lines).strip(), va="top", fontsize=size, linespacing=1.3, parse_math=False)
    axes.set_axis_off()


def describe(view: View) -> Iterator[str]:
    order = view.free()
    data = load(view, order)
    errors = view.output.results.get("lyapunov_error") if view.result.name == "lyapunov" else None
    spread = read(view.of(errors), order) if errors else None
    for place in np.ndindex(data.values.shape):
        value = data.values[place]
        if not data.good[place]:
            text = next(mark.label for mark, mask in data.marks.items() if mask[place])
        elif view.result.dataset.dtype.kind == "S":
            text = shortened(word_reader(view, order, data.values)(int(value)), 40)
        else:
            text = f"{value:.6g}" if data.values.dtype.kind == "f" else str(value)
            text += "" if spread is None else f" ± {spread[place]:.2g}"
        name = quantity(view)
        for dimension, position in zip(order, place, strict=True):
            index = int(view.picks[dimension][position])
            name += f" of {dimension.labels[index]}" if dimension.labels else f" {index}"
        yield f"{name}: {text}"
