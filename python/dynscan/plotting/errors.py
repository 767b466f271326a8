"""The message for a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches

from ..errors import ConfigError


def unknown(kind: str, name: str, known: Iterable[str]) -> ConfigError:
    names = list(known)
    close = get_close_matches(name, names, n=1, cutoff=0.7)
    guess = f" did you mean '{close[0]}'? The" if close else " the"
    return ConfigError(f"unknown {kind} '{name}';{guess} choices are: {', '.join(names) or 'none'}")
