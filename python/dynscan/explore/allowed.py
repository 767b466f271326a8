"""The part of a tile that the system allows. A map knows no ends, but a delay, say, cannot be negative."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from ..errors import ConfigError
from .asking import Span
from .atlas import Atlas, View

Box = list[range]  # Of points, for each axis that is scanned.


def within(view: View, box: Box) -> View:
    def cut(span: Span, points: range) -> Span:
        first, last = span.values()[[points[0], points[-1]]].tolist()
        return replace(span, first=first, last=last, count=len(points))

    x, *y = map(cut, view.spans, box)
    return replace(view, x=x, y=y[0] if y else view.y)


def allowed_box(atlas: Atlas, view: View) -> Box | None:
    """As large as it can be grown from the point that is nearest to the config's own. None if that is refused too."""

    def is_refused(box: Box) -> bool:
        try:
            atlas.scan_of(within(view, box))
        except ConfigError:
            return True
        return False

    if not is_refused(whole := [range(span.count) for span in view.spans]):
        return whole
    nearest = [int(np.argmin(np.abs(span.values() - (atlas.controls[span.name].value or 0)))) for span in view.spans]
    box = [range(index, index + 1) for index in nearest]
    if is_refused(box):
        return None

    def grow(side: int, wider: list[range]) -> None:
        refused = bisect_left(wider, True, key=lambda points: is_refused([*box[:side], points, *box[side + 1 :]]))
        box[side] = wider[refused - 1]

    for side, span in enumerate(view.spans):
        grow(side, [range(start, box[side].stop) for start in range(box[side].start, -1, -1)])
        grow(side, [range(box[side].start, stop) for stop in range(box[side].stop, span.count + 1)])
    return box
