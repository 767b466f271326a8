"""The results of an output as a picture needs them. How to draw one follows from its attributes, never its name."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from ..errors import ConfigError
from ..output.contents import MARKERS, Contents, Variable
from .dimensions import Dimension, Role
from .errors import unknown


class Kind(Enum):
    """The kinds in a result's attribute `plot`. Panels come in this order."""

    STATES = "states"
    HISTOGRAM = "histogram"
    LABELS = "labels"
    COUNTS = "counts"
    EXPONENTS = "exponents"
    PLAIN = ""
    SIGNED = "signed"
    LOGARITHMIC = "logarithmic"
    FLAGS = "flags"
    ERROR = "error"
    TIMES = "times"


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    variable: Variable
    dimensions: tuple[Dimension, ...]

    def has(self, word: str) -> bool:
        """Whether the attribute `plot` has that kind or modifier."""
        return word in self.variable.text("plot").split()

    @cached_property
    def kind(self) -> Kind:
        return next((kind for kind in Kind if self.has(kind.value)), Kind.PLAIN)

    @property
    def title(self) -> str:
        return self.variable.text("long_name") or self.name

    @property
    def words(self) -> bool:
        return self.variable.values.dtype.kind == "S"

    @property
    def stored_type(self) -> np.dtype[np.generic]:
        """The type in the file. A Dataset holds integers as floats if it has NaNs among them."""
        return np.dtype(self.variable.text("stored_type") or self.variable.values.dtype)

    @cached_property
    def flags(self) -> dict[int, str]:
        """The codes among the values, with their meanings."""
        codes = np.ravel(self.variable.attributes.get("flag_values", [])).tolist()
        meanings = self.variable.text("flag_meanings").split()
        return {code: meaning.replace("_", " ") for code, meaning in zip(codes, meanings, strict=False)}


class Output:
    def __init__(self, contents: Contents):
        self._contents = contents
        self._dimensions: dict[str, Dimension] = {}
        self.results = {
            name: Result(name, each, tuple(map(self._dimension, each.dimensions, each.values.shape)))
            for name, each in contents.results.items()
            if each.values.dtype.kind in "biufS" and all(each.values.shape)
        }

    def choose(self, names: list[str]) -> list[Result]:
        """The results with these names; without any, all that are not set aside."""
        for name in names:
            if name in self._contents.results and not all(self._contents.results[name].values.shape):
                raise ConfigError(f"the selection holds no point of '{name}'")
            if name not in self.results:
                raise unknown("result", name, self.results)
        if names:
            return [self.results[name] for name in names]
        main = [each for each in self.results.values() if not any(map(each.has, ("aside", "error", "times")))]
        if not main:
            raise ConfigError("the output holds no results, or no point of them")
        # Within a kind, those that tell more about each point come first.
        return sorted(main, key=lambda each: (list(Kind).index(each.kind), -len(each.dimensions)))

    def markers(self, result: Result) -> list[Result]:
        """The datasets that tell which of the result's values have been computed."""
        return [self.results[name] for name in self._contents.markers(result.variable)]

    def ancillary(self, result: Result, kind: Kind) -> Result | None:
        """The result's error or its times, if it has them."""
        named = (self.results.get(name) for name in result.variable.text("ancillary_variables").split())
        fitting = (each for each in named if each and set(each.dimensions) <= set(result.dimensions))
        return next((each for each in fitting if each.kind is kind), None)

    def _dimension(self, name: str, size: int) -> Dimension:
        if name not in self._dimensions:
            scale = self._contents.scales.get(name)
            columns = {title: each for title, each in self._contents.columns.items() if each.dimensions == (name,)}
            self._dimensions[name] = Dimension(name, size, self._role(name, scale), scale, columns)
        return self._dimensions[name]

    def _role(self, name: str, scale: Variable | None) -> Role:
        if scale is not None:
            return next((role for role in Role if role.value == scale.text("role")), Role.INDEX)
        markers = (self._contents.results.get(marker) for marker in MARKERS.values())
        return Role.AXIS if any(marker and name in marker.dimensions for marker in markers) else Role.INDEX
