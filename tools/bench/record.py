"""What the benchmark has found so far, which `--json` writes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A line in the table of parts."""

    measure: str
    value: float
    text: str
    baseline: float | None = None  # In the unit of the value.


class Record:
    """All figures and problems."""

    def __init__(self, path: Path | None, **facts: object) -> None:
        self.path = path
        self.data: dict[str, Any] = {**facts, "peak": {}, "rows": {}, "parts": {}, "problems": []}
        self.problems: list[str] = self.data["problems"]

    def add_to_part(self, part: str, figures: dict[str, Any]) -> None:
        self.data["parts"].setdefault(part, []).append(figures)
        self.save()

    def save(self) -> None:
        if self.path:
            self.path.write_text(json.dumps(self.data, indent=2) + "\n")
