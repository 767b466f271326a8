"""The results of an output as a picture needs them. How to draw one follows from its attributes, never its name."""

from collections.abc import Sequence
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
    SHARES = "shares"
    COUNTS = "counts"
    EXPONENTS = "exponents"
    PLAIN = ""
    SIGNED = "signed"
    LOGARITHMIC = "logarithmic"
    FLAGS = "flags"
    FAMILIES = "families"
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


def check_columns(contents: Contents, names: Sequence[str]) -> None:
    if names and not contents.columns:
        raise ConfigError("--columns needs a table or a sample whose rows are stored")
    for name in names:
        if name not in contents.columns:
            raise unknown("column", name, contents.columns)
    if len(names) > 2 or len(set(names)) < len(names) or len({contents.columns[each].dimensions for each in names}) > 1:
        raise ConfigError(f"--columns {','.join(names)}: expected one or two different columns of one table or sample")


class Output:
    def __init__(self, contents: Contents, columns: Sequence[str] = ()):
        """`columns` are one or two of a table or a sample, against which its rows are to be drawn."""
        check_columns(contents, columns)
        self._contents = contents
        self._columns = columns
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

    def ancillary(self, result: Result, kind: Kind | str) -> Result | None:
        """The result that goes with this one and has that kind or modifier, such as its error or its times."""
        names = result.variable.text("ancillary_variables").split()
        named = (self.results.get(name) or self.results.get(name.replace("/", "_")) for name in names)
        # A table of families has a dimension of its own, along which labels look it up.
        fitting = (
            each for each in named if each and (kind is Kind.FAMILIES or set(each.dimensions) <= set(result.dimensions))
        )
        return next((each for each in fitting if each.has(kind if isinstance(kind, str) else kind.value)), None)

    def _dimension(self, name: str, size: int) -> Dimension:
        if name not in self._dimensions:
            scale = self._contents.scales.get(name)
            columns = {title: each for title, each in self._contents.columns.items() if each.dimensions == (name,)}
            shown = [each for each in self._columns if each in columns]
            if not shown and scale is not None and scale.text("sampling"):
                shown = list(columns)[:2]  # The order of a sample's rows means nothing.
            self._dimensions[name] = Dimension(name, size, self._role(name, scale), scale, columns, shown)
        return self._dimensions[name]

    def _role(self, name: str, scale: Variable | None) -> Role:
        if scale is not None:
            return next((role for role in Role if role.value == scale.text("role")), Role.INDEX)
        markers = (self._contents.results.get(marker) for marker in MARKERS.values())
        return Role.AXIS if any(marker and name in marker.dimensions for marker in markers) else Role.INDEX
