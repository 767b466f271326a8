"""Results of a single point have no picture, so one panel writes them all out."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from .labels import PLAIN, quantity, shortened
from .marks import load
from .options import Options
from .reading import read, word_reader
from .results import Kind
from .room import room_of
from .view import View


def draw_values(axes: Axes, views: Sequence[View], options: Options) -> None:
    lines: list[str] = []
    for caption in dict.fromkeys(view.caption() for view in views):
        lines += ["", f"At {caption}:"] if caption else []
        lines += [line for view in views if view.caption() == caption for line in describe(view)]
    width, height = room_of(axes)
    size = min(10, height / (1.35 * len(lines)), width / (0.6 * max(map(len, lines))))
    axes.text(0.04, 1, "\n".join(lines).strip(), va="top", fontsize=size, linespacing=1.3, **PLAIN)
    if options.title:
        axes.set_title(options.title, parse_math=True)
    axes.set_axis_off()


def describe(view: View) -> Iterator[str]:
    order = view.free()
    data = load(view, order)
    errors = view.ancillary(Kind.ERROR)
    spread = np.broadcast_to(read(errors, order), data.values.shape) if errors else None
    for place in np.ndindex(data.values.shape):
        value = data.values[place]
        if not data.good[place]:
            text = next(mark.label for mark, mask in data.marks.items() if mask[place])
        elif view.result.words:
            text = shortened(word_reader(view, order, data.values)(int(value)), 40)
        else:
            text = f"{value:.6g}" if data.values.dtype.kind == "f" else view.result.flags.get(int(value), str(value))
            text += "" if spread is None else f" ± {spread[place]:.2g}"
        name = quantity(view)
        for dimension, position in zip(order, place, strict=True):
            index = int(view.picks[dimension][position])
            name += f" of {dimension.labels[index]}" if dimension.labels else f" {dimension.at(index):g}"
        yield f"{name}: {text}"
