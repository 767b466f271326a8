"""The texts of a picture. A user's label may hold formulas, but a name from the output is always plain text."""

import re
import textwrap
from typing import Any

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.textpath import text_to_path

from ..errors import ConfigError
from .results import Kind
from .view import View

# The properties of a text that is shown as it is, whatever $ or _ it has.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def chosen(given: str | None, own: str) -> tuple[str, dict[str, Any]]:
    """The user's label if there is one, else the output's own; with the properties that it needs."""
    return (own, PLAIN) if given is None else (given, {"parse_math": True})


def check_mathtext(text: object, option: str) -> None:
    """Matplotlib would find a mistake only when the figure is drawn, and would not say in which label."""
    if not isinstance(text, str):
        raise ConfigError(f"{option}: expected text, not {text!r}")
    if rcParams["text.usetex"]:  # Only LaTeX itself can tell what it accepts.
        return
    for line in text.split("\n"):
        dollars = len(re.findall(r"(?<!\\)\$", line))
        if dollars % 2:
            raise ConfigError(f"{option} '{text}' has a $ that is not closed; write \\$ for a dollar sign")
        try:
            if dollars:
                MathTextParser("path").parse(line)
        except (ValueError, RecursionError) as error:
            reason = re.sub(r"^Parse\w*Exception: |\s*\(at char.*", "", str(error).strip().splitlines()[-1])
            raise ConfigError(f"{option} '{text}' is not a formula that matplotlib can set: {reason}") from None


def quantity(view: View) -> str:
    component = view.component()
    if view.result.kind is Kind.STATES and component:
        return component
    return view.result.title + (f" of {component}" if component else "")


def shortened(word: str, most: int = 20) -> str:
    return word if len(word) <= most else f"{word[: most - 7]}…{word[-4:]} ({len(word)})"


def in_points(size: str | float) -> float:
    """A font size, which may be a word such as "small"."""
    return FontProperties(size=size).get_size_in_points()


def width_of(text: str, size: float) -> float:
    """In points, as plain text."""
    font = FontProperties(size=size)
    return max(text_to_path.get_text_width_height_descent(line or " ", font, False)[0] for line in text.split("\n"))


def wrapped(text: str, size: str | float, width: float) -> str:
    """Breaks plain text into lines of about that width in points."""
    full = width_of(text, in_points(size))
    if full <= width:
        return text
    # An equation such as "b = 0.3" stays on one line.
    lines = textwrap.fill(text.replace(" = ", "\0=\0"), max(8, int(len(text) * width / full)), break_long_words=False)
    return lines.replace("\0", " ")
