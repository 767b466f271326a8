"""What describes a comparison of a field or a network with its plain baseline."""

from dataclasses import dataclass

from .agreement import Array

FIRST_AND_LAST = "analysis={snapshots: {count: 2}}"
LARGEST_DIFFERENCE = {"single": 1e-3, "double": 1e-11}


@dataclass(frozen=True)
class Case:
    title: str
    config: str
    precision: str
    changes: list[str]
    arguments: list[str]  # For the baseline, without the files.
    work: float | None  # Steps or cell updates, to give a rate. Without it the time is given.
    largest_difference: float
    first: Array | None = None  # The first field, if the scan keeps only the last.
    baseline: str = "fields"  # The name of a file in native/.
    axis: str = "L"  # The baseline is given its values.
    circumference: float = 0  # Of a variable that is an angle.

    @property
    def settings(self) -> list[str]:
        return [*self.changes, f"precision={self.precision}"]
