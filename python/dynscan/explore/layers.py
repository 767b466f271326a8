"""What a map can show: each result that has one value for a point, graphs of them, and bifurcation diagrams."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..errors import ConfigError
from ..model import Model, Tree, described, tree_of
from ..output.contents import Contents
from ..plotting.dimensions import Role
from ..plotting.results import Kind, Output, Result

TILE = 512  # The side of a tile, and the most points along a side of one request.
REQUEST_BYTES = 2**28
MOST_COMPONENTS = 16
# Offered beside the scan's own, if the system can have them.
USUAL: Tree = {"period": {}, "lyapunov": {}, "statistics": ["min", "max", "mean"], "attractors": {"max": 64}}
# The results of each depend on the other, if the scan has that.
COMPANIONS = {"symbols": "period", "dimensions": "density"}
PAINTS = {Kind.EXPONENTS: "split", Kind.SIGNED: "split", Kind.LOGARITHMIC: "log", Kind.LABELS: "labels"}


@dataclass(frozen=True)
class Layer:
    name: str
    result: str
    picks: tuple[int, ...]  # Along the result's own dimensions; -1 is the last.
    analysis: Tree
    inner_axes: tuple[str, ...]  # The scan's axes over which each value is taken.
    paint: str
    point_bytes: int = 8
    variable: str = ""  # The vertical axis of a diagram or a graph, which have only one axis to scan.
    is_own: bool = True  # Whether the user's scan has it.

    @property
    def is_diagram(self) -> bool:
        return self.paint == "diagram"

    @property
    def is_graph(self) -> bool:
        return bool(self.variable) and not self.is_diagram

    @property
    def most_points(self) -> int:
        return max(1, min(TILE**2, REQUEST_BYTES // self.point_bytes))

    def for_page(self) -> dict[str, Any]:
        side = 2 ** (math.isqrt(self.most_points).bit_length() - 1)
        return {"name": self.name, "paint": self.paint, "variable": self.variable, "mostSide": side}


def plain_axis(axis: Any) -> Any:
    return {key: value for key, value in axis.items() if key != "carry"} if isinstance(axis, dict) else axis


def short_axes(model: Model) -> Tree:
    """For planning, where only the kinds of the axes matter. A long one would take time to write out."""
    return {
        name: plain_axis(axis) | ({"points": 2} if "from" in axis else {}) if isinstance(axis, dict) else axis
        for name, axis in model.axes.items()
    }


def layers_of(model: Model) -> dict[str, Layer]:
    own: Tree = model.tree["analysis"]
    axes = short_axes(model)
    found: list[Layer] = []
    for name, options in (own | {key: value for key, value in USUAL.items() if key not in own}).items():
        analysis = {name: {"count": 1} if name == "last_states" else options}
        if (companion := COMPANIONS.get(name, "")) in own:
            analysis[companion] = own[companion]
        if name == "last_states" and own.get("first_time", {}).get("stop") == "true":  # They end where it stops.
            analysis["first_time"] = own["first_time"]
        with suppress(ConfigError):
            if name == "attractors":
                analysis[name] = attractors_for_tiles(model, options)
            reduce = model.tree.get("reduce") if name in own else None
            contents = described(model.changed({}, {"scan": axes, "analysis": analysis, "reduce": reduce}))
            found += layers_in(model, contents, model.steering() | analysis, name in own)
    if all(sum(axis not in each.inner_axes for axis in model.axes) < 2 for each in found if each.is_own):
        numbers = (each for each in found if each.is_own and each.paint != "labels" and each.result != "symbols")
        found += [replace(each, name=f"graph of {each.name}", variable=each.name) for each in numbers]
    if not model.is_field:
        states = described(model.changed({}, {"scan": axes, "analysis": {"last_states": {}}}))
        for name in map(str, states.scales["variable"].read()[:MOST_COMPONENTS]):
            found.append(Layer(f"diagram of {name}", "density", (), {}, (), "diagram", variable=name, is_own=False))
    layers: dict[str, Layer] = {}
    for layer in found:
        layers.setdefault(layer.name, layer)
    return layers


def attractors_for_tiles(model: Model, options: Tree) -> Tree:
    """Without the options that compare the points of one scan, and those that only repeat their defaults.

    The defaults of `window` and `max_period` follow the orbit's length, which the page can change.
    """
    kept = {key: value for key, value in options.items() if key not in ("match", "entropy", "window", "max_period")}
    filled = tree_of(model.changed({}, {"scan": short_axes(model), "analysis": {"attractors": kept}}).config())
    chosen = {key: options[key] for key in ("window", "max_period") if key in options}
    return kept if chosen.items() <= filled["analysis"]["attractors"].items() else kept | chosen


def layers_in(model: Model, contents: Contents, analysis: Tree, is_own: bool) -> Iterator[Layer]:
    results = list(Output(contents).results.values())
    point_bytes = sum(
        each.variable.values.dtype.itemsize * math.prod(d.size for d in each.dimensions if d.role is not Role.AXIS)
        for each in results
    )
    for result in sorted(results, key=lambda each: (each.has("aside"), list(Kind).index(each.kind))):
        if result.kind in (Kind.FLAGS, Kind.TIMES):
            continue
        inner = tuple(axis for axis in model.axes if axis not in result.variable.dimensions)
        within = math.prod(
            model.described.scales[axis].values.shape[0] for axis in inner if axis in model.described.scales
        )
        whole = result.words or result.stored_type.kind != "f"
        paint = PAINTS.get(result.kind) or (
            "categories" if whole and not result.name.endswith("_count") or result.kind is Kind.COUNTS else "linear"
        )
        for suffix, picks in components_of(result):
            yield Layer(
                result.name + suffix, result.name, picks, analysis, inner, paint, point_bytes * within, "", is_own
            )


def components_of(result: Result) -> list[tuple[str, tuple[int, ...]]]:
    """Empty for a result that spans sites or bins. Of several moments, the last is taken."""
    found: list[tuple[str, tuple[int, ...]]] = [("", ())]
    for each in result.dimensions:
        if each.role is Role.TIME:
            found = [(suffix, (*picks, -1)) for suffix, picks in found]
        elif each.role is Role.COMPONENT:
            names = [f" of {label}" for label in each.labels] or [
                f" {index + 1}" for index in range(min(each.size, MOST_COMPONENTS))
            ]
            found = [(suffix + name, (*picks, index)) for suffix, picks in found for index, name in enumerate(names)]
        elif each.role is not Role.AXIS:
            return []
    return found[:MOST_COMPONENTS]
