"""Chooses the picture that suits a result, from the dimensions that are left free."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.axes import Axes

from ..errors import ConfigError
from ..output.contents import MARKERS
from .curves import MOST_CURVES, draw_bifurcations, draw_curves
from .dimensions import Dimension, Role
from .families import family_table
from .maps import draw_map, draw_table, has_regions
from .meshes import draw_mesh
from .options import Options
from .portraits import draw_portrait
from .results import Kind
from .shares import draw_shares
from .values import draw_values
from .view import View


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes, Options], None]
    over: tuple[Dimension, ...]  # The dimensions along its edges.
    has_regions: bool = False
    is_portrait: bool = False


def plan(views: list[View], options: Options) -> list[Panel]:
    panels: list[Panel] = []
    points: list[View] = []
    for view in views:
        if found := panels_of(view, options.portrait):
            panels += found
        else:
            points.append(view.keeping([*view.free(Role.COMPONENT)[:1]]))
    if points:
        panels.append(Panel(lambda axes, options: draw_values(axes, points, options), ()))
    if options.borders and not any(panel.has_regions for panel in panels):
        raise ConfigError("--borders needs periods, labels, counts or words over two axes")
    if options.portrait and not any(panel.is_portrait for panel in panels):
        raise ConfigError("--portrait needs the states of two variables, as the analysis last_states records them")
    return panels


def panels_of(view: View, portrait: bool) -> list[Panel]:
    """Gives one panel, or one for each component that `--at` lists where a panel can show only one.

    Gives none for a single point.
    """
    over = spanned(view)
    kind = view.result.kind
    bins = view.free(Role.BIN) if kind is Kind.HISTOGRAM else []
    if summed := [summed_part(view, each) for each in bins if each not in over]:
        view = view.noting(f"summed over {', '.join(summed)}")
    bundles = view.output.results.get(MARKERS["bundle"])
    families = family_table(view)
    if kind is Kind.SHARES and families and len(over) == 2 and over[1] is families[1]:
        bands = view.keeping(over)
        return [Panel(lambda axes, asked: draw_shares(axes, bands, over[0], over[1], asked), over[:1])]
    if kind is Kind.LABELS and bundles and set(over) & set(bundles.dimensions) and not families:
        view = view.noting("labels are numbered anew in each bundle")
    component = next(iter(view.free(Role.COMPONENT)), None)
    samples = view.having(Role.TIME)
    named = view.result.words or kind is Kind.FLAGS  # Such values have no order, so they make no curve.
    plane = len(over) == 1 and len(over[0].shown) == 2

    def each_component(make: Callable[[View], Panel], *also: Dimension) -> list[Panel]:
        parts = [view]
        if component is not None and component in view.asked:
            pick = view.picks[component]
            parts = [view.narrowed(component, pick[place : place + 1]) for place in range(len(pick))]
        return [make(part.keeping([*over, *bins, *also])) for part in parts]

    if over and over[0].is_mesh:
        return each_component(lambda part: Panel(lambda axes, asked: draw_mesh(axes, part, over[0], asked), over * 2))
    if kind is Kind.STATES and samples and component and component.labels and (portrait or over == (samples,)):
        orbits = view.keeping([*(view.free(Role.AXIS) if portrait else []), samples, component])
        return [Panel(lambda axes, asked: draw_portrait(axes, orbits, samples, component, asked), (), is_portrait=True)]
    if len(over) == 2 or (over and named and not plane):
        regions = len(over) == 2 and has_regions(view)
        return each_component(lambda part: Panel(lambda axes, asked: draw_map(axes, part, over, asked), over, regions))
    if over and over[0].role is Role.AXIS and samples and kind is Kind.STATES:
        return each_component(
            lambda part: Panel(lambda axes, asked: draw_bifurcations(axes, part, over[0], samples, asked), over),
            samples,
        )
    if plane:
        return each_component(lambda part: Panel(lambda axes, asked: draw_table(axes, part, over[0], asked), ()))
    view = view.keeping([*over, *bins, component])
    if over:
        return [Panel(lambda axes, asked: draw_curves(axes, view, over[0], asked), over)]
    if component and len(view.picks[component]) > MOST_CURVES:
        return [Panel(lambda axes, asked: draw_curves(axes, view, component, asked), (component,))]
    return []


def summed_part(view: View, bins: Dimension) -> str:
    pick = view.picks[bins]
    low, high = bins.at([pick[0] - 0.5, pick[-1] + 0.5])
    return bins.title if len(pick) == bins.size else f"{bins.title} from {low:g} to {high:g}"


def spanned(view: View) -> tuple[Dimension, ...]:
    """Up to two dimensions for the panel's edges, the horizontal one first."""
    if meshes := [each for each in view.free() if each.is_mesh]:
        return (meshes[0],)
    axes, sites, samples = view.free(Role.AXIS), view.free(Role.SITE), view.free(Role.TIME)
    # Rows that are drawn against their columns take up the whole panel.
    axes = [each for each in axes if each.is_scattered][:1] or axes
    inner = view.free(Role.BIN, Role.INDEX)
    if sites:
        over = [*sites, *samples, *axes][:2]
    elif inner:
        over = [*axes[:1], *inner][:2]
    elif view.result.kind is Kind.LABELS:
        over = axes[-2:]  # Initial states come last, and basins lie in their plane.
    else:
        over = axes[:2] or samples[:1]
    if [each.title for each in over] == ["y", "x"]:
        over.reverse()
    return tuple(over)
