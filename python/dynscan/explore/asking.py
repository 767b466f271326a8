"""Reads what a page asks for. Nothing else takes values from a request, so all its limits are here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..errors import ConfigError
from ..model import Tree
from ..output.contents import Array
from ..output.formula import Formula

LONGEST_EXPRESSION = 4000
Item = TypeVar("Item")


def chosen(name: object, known: Mapping[str, Item], what: str) -> Item:
    if not isinstance(name, str) or name not in known:
        raise ConfigError(f"this scan has no {what} {str(name)[:80]!r}")
    return known[name]


def mapping(given: object, what: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ConfigError(f"{what} must be an object")
    return given


def number(given: object, what: str) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < 1e308:
        raise ConfigError(f"{what} must be a finite number")
    return float(given)


def whole(given: object, what: str, most: int) -> int:
    value = number(given, what)
    if value != math.floor(value) or not 1 <= value <= most:
        raise ConfigError(f"{what} must be a whole number from 1 to {most:,}")
    return int(value)


@dataclass(frozen=True)
class Span:
    """Evenly spaced points along an axis, ascending."""

    name: str
    first: float
    last: float
    count: int
    log: bool = False

    @classmethod
    def of(cls, given: object, names: Mapping[str, object], most: int) -> "Span":
        parts = mapping(given, "an axis")
        chosen(parts.get("name"), names, "axis")
        first, last = (number(parts.get(end), "an axis's end") for end in ("first", "last"))
        span = cls(
            parts["name"],
            first,
            last,
            whole(parts.get("count"), "the points on an axis", most),
            parts.get("log") is True,
        )
        if first > last or (span.log and first <= 0):
            raise ConfigError("an axis must ascend, and a logarithmic one must be positive")
        return span

    def values(self) -> Array:
        return Formula(self.first, self.last, max(1, self.count - 1), self.count, self.log).at(np.arange(self.count))

    def as_axis(self) -> Tree:
        return {"from": self.first, "to": self.last, "points": self.count, "spacing": "log" if self.log else "linear"}

    def as_bins(self) -> Tree:
        """A bin around each point."""
        half = (self.last - self.first) / max(1, self.count - 1) / 2
        return {"from": self.first - half, "to": self.last + half, "bins": self.count}


def override(key: str, text: str) -> str:
    """In single quotes on one line, a text is one YAML string whatever it holds, and keeps its columns."""
    flat = "".join(each if each.isprintable() else " " for each in text)
    return f"{key}='" + flat.replace("'", "''") + "'"


@dataclass(frozen=True)
class Settings:
    """How the system differs from the user's config."""

    values: dict[str, float]
    edits: dict[str, str]  # By their key in the config.

    @classmethod
    def of(cls, request: Mapping[str, Any], controls: Mapping[str, object], texts: Mapping[str, str]) -> "Settings":
        values = mapping(request.get("values", {}), "values")
        edits = mapping(request.get("edits", {}), "edits")
        for name in values:
            chosen(name, controls, "parameter")
        for key, text in edits.items():
            chosen(key, texts, "expression")
            if not isinstance(text, str) or len(text) > LONGEST_EXPRESSION:
                raise ConfigError(f"{key} must be a text of at most {LONGEST_EXPRESSION:,} characters")
        changed = {key: text for key, text in edits.items() if text != texts[key]}
        return cls({name: number(value, name) for name, value in values.items()}, changed)

    @property
    def overrides(self) -> list[str]:
        return [override(key, text) for key, text in self.edits.items()]
