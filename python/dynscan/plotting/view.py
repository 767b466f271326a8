"""The part of a result that a panel shows: what `--at` asks for, and defaults for the rest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import ConfigError
from .dimensions import Dimension, Pick, Role
from .errors import unknown
from .results import Kind, Output, Result


@dataclass(frozen=True)
class View:
    output: Output
    result: Result
    picks: dict[Dimension, Pick]
    asked: frozenset[Dimension] = frozenset()
    notes: tuple[str, ...] = ()
    # Of a mesh, what is asked of its coordinates: a value at which it is cut, or a range.
    region: tuple[tuple[str, str], ...] = ()

    def free(self, *roles: Role) -> list[Dimension]:
        """The dimensions along which there is more than one point, in the file's order."""
        return [each for each, pick in self.picks.items() if len(pick) > 1 and (not roles or each.role in roles)]

    def having(self, role: Role) -> Dimension | None:
        return next((each for each in self.picks if each.role is role), None)

    def narrowed(self, dimension: Dimension, pick: Pick) -> "View":
        return replace(self, picks={**self.picks, dimension: pick})

    def noting(self, note: str) -> "View":
        return replace(self, notes=(*self.notes, note))

    def keeping(self, kept: Iterable[Dimension | None]) -> "View":
        """Slices every other dimension: at the first component, the last time, and the middle of the rest."""
        view, kept = self, list(kept)
        for dimension in self.free():
            if dimension not in kept:
                pick = self.picks[dimension]
                place = {Role.COMPONENT: 0, Role.TIME: len(pick) - 1}.get(dimension.role, len(pick) // 2)
                view = view.narrowed(dimension, pick[place : place + 1])
        return view

    def thinned(self, dimension: Dimension, most: int) -> "View":
        """Takes every k-th point. A mean would invent periods, and exponents that no orbit has."""
        pick = self.picks[dimension]
        stride = math.ceil(len(pick) / most)
        if stride == 1:
            return self
        note = f"1 in {stride:,} points along {dimension.title}"
        return self.narrowed(dimension, pick[(len(pick) - 1) % stride // 2 :: stride]).noting(note)

    def latest(self, dimension: Dimension, most: int) -> "View":
        """Takes the end of an orbit, since a stride could hide points of a cycle."""
        pick = self.picks[dimension]
        return self if len(pick) <= most else self.narrowed(dimension, pick[-most:]).noting(f"last {most:,} samples")

    def of(self, other: Result) -> "View":
        """The same points of another result, whose dimensions are among this one's."""
        return replace(self, result=other, picks={each: self.picks[each] for each in other.dimensions})

    def ancillary(self, kind: Kind | str) -> "View | None":
        """The same points of a result that goes with this one, such as its error or its times."""
        other = self.output.ancillary(self.result, kind)
        return self.of(other) if other else None

    def component(self) -> str:
        """The name of the one variable that is left, if any."""
        dimension = self.having(Role.COMPONENT)
        if dimension is None or not dimension.labels or len(self.picks[dimension]) > 1:
            return ""
        return dimension.labels[self.picks[dimension][0]]

    def caption(self) -> str:
        """Tells which slice is shown. Variables are left out, because the labels name them."""
        slices = [
            each.describe(int(pick[0]))
            for each, pick in self.picks.items()
            if len(pick) == 1
            and not each.labels
            and (each.size > 1 or each.selected or each.role in (Role.AXIS, Role.BIN))
        ]
        return "; ".join(filter(None, [", ".join(slices), *self.notes]))


def make_views(output: Output, results: list[Result], requests: list[tuple[str, str]]) -> list[View]:
    """Applies each NAME=VALUE to those results that have the dimension."""
    dimensions = {each.name: each for result in results for each in result.dimensions}
    tables = {column: each for each in dimensions.values() for column in each.columns}
    picks: dict[Dimension, Pick] = {}
    spatial = {axis for each in dimensions.values() if each.is_mesh for axis in each.mesh_coordinates}
    region: dict[str, str] = {}
    for name, text in requests:
        if name not in dimensions and (axis := name.removeprefix("mesh_")) in spatial:
            if axis in region:
                raise ConfigError(f"--at names '{name}' twice")
            region[axis] = text
            continue
        if name in tables and tables[name].shown != [name]:
            raise ConfigError(f"'{name}' is a column of a table; choose a row with --at {tables[name].name}=ROW")
        dimension = dimensions.get(name) or tables.get(name) or dimensions.get(f"{name}_bin")
        if dimension is None:
            raise unknown("dimension", name, dimensions)
        if dimension in picks:
            raise ConfigError(f"--at names '{name}' twice")
        picks[dimension] = parse_pick(dimension.rows if name == dimension.name else dimension, text)
    return [
        View(
            output,
            result,
            {each: picks.get(each, each.everything()) for each in result.dimensions},
            frozenset(picks),
            region=tuple(region.items()),
        )
        for result in results
    ]


def parse_pick(dimension: Dimension, text: str) -> Pick:
    if dimension.labels:
        names = [name.strip() for name in text.split(",")]
        for name in names:
            if name not in dimension.labels:
                raise unknown(dimension.name, name, dimension.labels)
        return np.array([dimension.labels.index(name) for name in dict.fromkeys(names)])
    context = f"--at {dimension.name}={text}"
    if ":" not in text:
        value = parse_number(text, context)
        if dimension.counts and dimension.role is not Role.AXIS and not value.is_integer():
            raise ConfigError(f"{context}: expected a whole number")
        index = dimension.nearest(value)
        return range(index, index + 1)
    low, high = parse_interval(text, context)
    pick = dimension.between(-math.inf if low is None else low, math.inf if high is None else high)
    if len(pick) == 0:
        raise ConfigError(f"{context} holds no point; {dimension.extent()}")
    return pick


def parse_number(text: str, context: str) -> float:
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ConfigError(f"{context}: expected a finite number, not '{text}'")
    return value


def parse_interval(text: str, context: str) -> tuple[float | None, float | None]:
    if text.count(":") != 1:
        raise ConfigError(f"{context}: expected LOW:HIGH")
    low, high = (parse_number(end, context) if end.strip() else None for end in text.split(":"))
    if low is not None and high is not None and low >= high:
        raise ConfigError(f"{context}: LOW must be less than HIGH")
    return low, high
