"""The error that is the user's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(Exception):
    """Ends the program with its message and exit code 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> BadInput:
    names = list(known)
    close = get_close_matches(name, names, n=1, cutoff=0.7)
    guess = f" did you mean '{close[0]}'? The" if close else " the"
    return BadInput(f"unknown {kind} '{name}';{guess} choices are: {', '.join(names) or 'none'}")
