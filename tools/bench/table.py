"""Prints the Markdown table, a line at a time."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .measure import Figures
from .row import Row

NOTHING = "–"


def number(value: float | None) -> str:
    if value is None:
        return NOTHING
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def print_line(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(titles: list[str]) -> None:
    print()
    print_line(titles)
    print("|" + "---|" * len(titles), flush=True)


def speed_up(figures: Figures, baseline: str, mode: str) -> float | None:
    seconds = figures.seconds
    return seconds[baseline] / seconds[mode] if baseline in seconds and mode in seconds else None


@dataclass(frozen=True)
class Line:
    """The cells of one row. Each has a figure for every precision that the table shows."""

    row: Row
    figures: dict[str, Figures | None]

    def each(self, text: Callable[[Figures], str]) -> str:
        parts = [text(figures) if figures else NOTHING for figures in self.figures.values()]
        return " / ".join(parts) if set(parts) != {NOTHING} else ""

    def milliseconds(self, who: str) -> str:
        return self.each(lambda figures: number(1e3 * figures.seconds[who] if who in figures.seconds else None))

    def ratio(self, baseline: str, mode: str) -> str:
        return self.each(lambda figures: number(speed_up(figures, baseline, mode)))

    def agreement(self, who: str) -> str:
        return self.each(lambda figures: figures.agreement.get(who, NOTHING))

    def notes(self) -> str:
        notes = []
        peer = self.row.peer[0] if self.row.peer else ""
        if self.milliseconds("peer"):
            ratios = [self.ratio("peer", mode) for mode in ("on", "off")]
            notes.append(
                f"{peer}: {self.milliseconds('peer')} ms, speed-up {', off '.join(filter(None, ratios))}, "
                f"agreement {self.agreement('peer')}"
            )
        names = {"off": "dynscan", "plain": "plain", "peer": peer}
        for precision, figures in self.figures.items():
            if figures and figures.largest_error:
                errors = (f"{names[who]} {error:.1e}" for who, error in figures.largest_error.items())
                notes.append(f"largest error: {', '.join(errors)}")
            if figures:
                notes += [f"**{precision}: {problem.splitlines()[0][:200]}**" for problem in figures.problems]
        return "; ".join(notes).replace("|", "/")

    def cells(self, with_plain: bool) -> dict[str, str]:
        cells = {
            "Row": f"{self.row.name}, {self.row.title}",
            "Orbits": f"{math.prod(self.row.points.values()):,}",
            "Shortcuts on": self.milliseconds("on"),
            "Shortcuts off": self.milliseconds("off"),
            "Share of peak": self.each(lambda each: NOTHING if each.peak_share is None else f"{each.peak_share:.0%}"),
        }
        if with_plain:
            cells["Plain"] = self.milliseconds("plain")
            cells["Speed-up, on"] = self.ratio("plain", "on")
            cells["Speed-up, off"] = self.ratio("plain", "off")
            cells["Agreement"] = f"{self.agreement('plain')} ({self.row.check.rule})"
        return cells | {"Notes": self.notes()}
