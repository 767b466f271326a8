"""Chooses the picture that suits a result, from the dimensions that are left free."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.axes import Axes

from .curves import MOST_CURVES, draw_bifurcations, draw_curves, draw_portrait
from .dimensions import Dimension, Role
from .maps import draw_map, draw_table, has_regions
from .output import MARKERS
from .panel import STATES, Options
from .values import draw_values
from .view import View


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    over: tuple[Dimension, ...]  # The dimensions along its edges.
    has_regions: bool = False


def plan(views: list[View], options: Options) -> list[Panel]:
    panels: list[Panel] = []
    points: list[View] = []
    for view in views:
        if found := panels_of(view, options):
            panels += found
        else:
            points.append(view.keeping([*view.free(Role.COMPONENT)[:1]]))
    return [*panels, Panel(lambda axes: draw_values(axes, points), ())] if points else panels


def panels_of(view: View, options: Options) -> list[Panel]:
    """Gives one panel, or one for each component that `--at` lists where a panel can show only one.

    Gives none for a single point.
    """
    over = spanned(view)
    bins = view.free(Role.BIN)
    if summed := [summed_part(view, each) for each in bins if each not in over]:
        view = view.noting(f"summed over {', '.join(summed)}")
    bundles = view.output.results.get("bundle_status")
    if view.result.name == "attractor" and bundles and set(over) & set(bundles.dimensions):
        view = view.noting("labels are numbered anew in each bundle")
    component = next(iter(view.free(Role.COMPONENT)), None)
    samples = view.having(Role.TIME)
    words = view.result.dataset.dtype.kind == "S"
    plane = len(over) == 1 and len(over[0].columns) == 2

    def each_component(make: Callable[[View], Panel], *also: Dimension) -> list[Panel]:
        parts = [view]
        if component is not None and component in view.asked:
            pick = view.picks[component]
            parts = [view.narrowed(component, pick[place : place + 1]) for place in range(len(pick))]
        return [make(part.keeping([*over, *bins, *also])) for part in parts]

    if len(over) == 2 or (over and (words or view.result.name in MARKERS) and not plane):
        regions = len(over) == 2 and has_regions(view)
        return each_component(lambda part: Panel(lambda axes: draw_map(axes, part, over, options), over, regions))
    if over and over[0].role is Role.SCAN and samples and view.result.name in STATES:
        return each_component(
            lambda part: Panel(lambda axes: draw_bifurcations(axes, part, over[0], samples, options), over), samples
        )
    if plane:
        return each_component(lambda part: Panel(lambda axes: draw_table(axes, part, over[0], options), ()))
    view = view.keeping([*over, *bins, component])
    if samples and over == (samples,) and component and component.labels and view.result.name in STATES:
        return [Panel(lambda axes: draw_portrait(axes, view, samples, component, options), ())]
    if over:
        return [Panel(lambda axes: draw_curves(axes, view, over[0], options), over)]
    if component and len(view.picks[component]) > MOST_CURVES:
        return [Panel(lambda axes: draw_curves(axes, view, component, options), (component,))]
    return []


def summed_part(view: View, bins: Dimension) -> str:
    pick = view.picks[bins]
    low, high = bins.at([pick[0] - 0.5, pick[-1] + 0.5])
    return bins.title if len(pick) == bins.size else f"{bins.title} from {low:g} to {high:g}"


def spanned(view: View) -> tuple[Dimension, ...]:
    """Up to two dimensions for the panel's edges, the horizontal one first."""
    axes, sites, samples = view.free(Role.SCAN), view.free(Role.SITE), view.free(Role.TIME)
    inner = view.free(Role.BIN, Role.WAVENUMBER, Role.OTHER)
    if sites:
        over = [*sites, *samples, *axes][:2]
    elif inner:
        over = [*axes[:1], *inner][:2]
    elif view.result.name == "attractor":
        over = axes[-2:]  # Initial states come last, and basins lie in their plane.
    else:
        over = axes[:2] or samples[:1]
    if [each.title for each in over] == ["y", "x"]:
        over.reverse()
    return tuple(over)
