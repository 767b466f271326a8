"""The scan that is being explored: what a page may choose, and the scan that stands behind any view."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap

from .._native import Scan
from ..errors import ConfigError
from ..model import Machine, Model, Tree, constant
from ..orbits.point import differences
from ..plotting import scales
from ..plotting.colours import palette
from .asking import Settings, Span, chosen, override
from .controls import controls_of
from .labels import Labels
from .layers import Layer, layers_of, plain_axis
from .stored import Stored

MOST_EXPRESSIONS = 64
# An error in a text that dynscan made itself.
PLACED_ERROR = re.compile(r"(?P<text>--set|the config|its config):\d+:(?P<column>\d+): (?P<message>.*)")


@dataclass(frozen=True)
class View:
    layer: Layer
    x: Span
    y: Span | None  # None for a single line.
    settings: Settings

    @property
    def spans(self) -> list[Span]:
        """Those along which points are scanned."""
        return [self.x] if self.y is None or self.layer.variable else [self.x, self.y]


class Atlas:
    def __init__(self, model: Model, machine: Machine, name: str):
        self.model, self.machine, self.name = model, machine, name
        self.controls = controls_of(model)
        self.layers = {name: each for name, each in layers_of(model).items() if self._has_axes_for(each)}
        # A tile drops the scan's own axes, and what they set still needs a value.
        scanned = {name for axis in model.axes for name in (axis, *model.columns_of(axis))}
        self._scanned_values = {
            name: each.value for name, each in self.controls.items() if name in scanned and each.value is not None
        }
        self.stored = Stored(model.output) if model.output else None
        # The expressions that a page may replace. Nothing else of the config is within its reach.
        self.texts = {
            f"system.{part}.{key}": text
            for part in ("equations", "define")
            for key, text in list((model.system.get(part) or {}).items())[:MOST_EXPRESSIONS]
            if isinstance(text, str)
        }
        lengths = ("steps", "time", "transient")
        self.texts |= {f"orbit.{key}": text for key, text in model.tree["orbit"].items() if key in lengths}
        if not self.layers:
            raise ConfigError("this system has no parameter along which to show a result; try dynscan orbit")
        starts = [max(abs(each.low), abs(each.high)) for each in self.controls.values() if each.is_start]
        circles = [constant((model.system.get("periodic") or {}).get(name)) or np.inf for name in model.variables]
        self.labels = Labels(max(starts, default=1.0), np.array(circles))

    def _has_axes_for(self, layer: Layer) -> bool:
        if layer.is_diagram:
            return not all(each.is_start for each in self.controls.values())
        return len(self.controls.keys() - layer.inner_axes) >= (1 if layer.is_graph else 2)

    def settings(self, request: Mapping[str, Any]) -> Settings:
        return Settings.of(request, self.controls, self.texts)

    def view(self, request: Mapping[str, Any], most_points: int) -> View:
        layer = chosen(request.get("layer"), self.layers, "result")
        x = Span.of(request.get("x"), self.controls, most_points)
        names: Mapping[str, object] = {layer.variable: 0} if layer.variable else self.controls
        y = Span.of(request.get("y"), names, most_points) if "y" in request or layer.variable else None
        view = View(layer, x, y, self.settings(request))
        starts = [self.controls[span.name].is_start for span in view.spans]
        if len({span.name for span in view.spans}) < len(starts):
            raise ConfigError("choose two different axes")
        if layer.paint == "labels" and not all(starts):
            raise ConfigError(f"{layer.name} tells apart the starts at one parameter value; choose variables as axes")
        if any(span.name in layer.inner_axes for span in view.spans):
            raise ConfigError(f"{layer.name} is taken over {', '.join(layer.inner_axes)}; choose other axes")
        if layer.is_diagram and starts[0]:
            raise ConfigError("a diagram needs a parameter as its horizontal axis")
        return view

    def scan_of(self, view: View, analysis: Tree | None = None) -> Scan:
        layer, tree = view.layer, self.model.tree
        # Starts come last, as bundles need it.
        spans = sorted(view.spans, key=lambda span: self.controls[span.name].is_start)
        inner = {name: plain_axis(self.model.axes[name]) for name in layer.inner_axes}
        if analysis is None and layer.is_diagram and view.y:
            analysis = {"density": {"grid": {layer.variable: view.y.as_bins()}}}
        reduce = tree.get("reduce") if layer.inner_axes and layer.is_own else None
        keys: Tree = {
            "scan": {span.name: span.as_axis() for span in spans} | inner,
            "analysis": analysis or layer.analysis,
        }
        return self.model.changed(self.values_of(view.settings), keys | {"reduce": reduce}, view.settings.overrides)

    def values_of(self, settings: Settings) -> dict[str, float]:
        return self._scanned_values | settings.values

    def check(self, settings: Settings) -> dict[str, Any]:
        """Empty if the edits are sound. Else the message, and if it can be placed, the key and the column from 0."""
        try:
            self._plan_with(settings, settings.overrides)
        except ConfigError as error:
            return {"error": without_place(error)} | self._edit_behind(error, settings)
        return {}

    def _edit_behind(self, error: ConfigError, settings: Settings) -> dict[str, Any]:
        """The key and the column of the edit that gives this error on its own. Empty if none does."""
        place = PLACED_ERROR.match(str(error))
        if not place or place["text"] != "--set":
            return {}
        for key, text in settings.edits.items():
            try:
                self._plan_with(settings, [override(key, text)])
            except ConfigError as alone:
                if str(alone) == str(error):
                    return {"key": key, "column": max(0, int(place["column"]) - 1 - len(f"{key}='"))}
        return {}

    def _plan_with(self, settings: Settings, overrides: list[str]) -> None:
        self.model.changed(self.values_of(settings), {"analysis": {"last_states": {}}}, overrides)

    def for_page(self) -> dict[str, Any]:
        model = self.model
        return {
            "name": Path(self.name).name,
            "controls": [each.for_page() for each in self.controls.values()],
            "layers": [
                each.for_page() | {"own": each.is_own, "inner": each.inner_axes} for each in self.layers.values()
            ],
            "texts": self.texts,
            "isField": model.is_field,
            "hasSteps": model.has_steps,
            "precision": model.tree["precision"],
            "mayRun": model.may_run,
            "output": self.stored and {"complete": self.stored.is_complete(), "packed": self.stored.is_packed},
            "differences": differences(model),
            "colours": {
                "categories": palette().tolist(),
                "linear": colours_of(colormaps["viridis"]),
                "log": colours_of(colormaps["magma_r"]),
                "negative": colours_of(scales.NEGATIVE),
                "positive": colours_of(scales.POSITIVE),
            },
        }


def colours_of(colours: Colormap) -> list[list[int]]:
    found: list[list[int]] = np.asarray(colours(np.linspace(0, 1, 256), bytes=True))[:, :3].tolist()
    return found


def without_place(error: Exception) -> str:
    """A place in a config that the user never saw would only confuse."""
    place = PLACED_ERROR.match(str(error))
    return place["message"] if place else str(error)
