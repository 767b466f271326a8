"""Scans of a single point, with other analyses and lengths than the user's own."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .._native import Scan
from ..model import Machine, Model, Tree, tree_of
from ..output.contents import Contents
from ..plotting.results import Output

# Adaptive steps have no length of their own, so a failure is sought among this many parts of the orbit...
PARTS = 2**40
# ...and located to one in so many of the time before it.
SHARPNESS = 2**12


def status_of(contents: Contents) -> str:
    status = Output(contents).results["status"]
    return status.flags[status.variable.read().item()]


def is_failure(contents: Contents) -> bool:
    """Whether the orbit ended before its time, which leaves no states. One that only lacks exponents has its states."""
    states = contents.results["snapshots" if "snapshots" in contents.results else "last_states"].read()
    return bool(np.isnan(states[-1]).all()) if states.dtype.kind == "f" else status_of(contents) != "ok"


class Runs:
    def __init__(
        self,
        model: Model,
        values: Mapping[str, float],
        texts: Sequence[str],
        machine: Machine,
        stop: Callable[[], bool],
    ):
        """`values` choose the point, and `texts` are overrides."""
        self._model, self._values, self._machine, self._stop = model, values, machine, stop
        edited = tree_of(model.changed(values, {"analysis": {"last_states": {}}}, texts).config())
        self.orbit: Tree = {key: value for key, value in edited["orbit"].items() if key != "settle"}
        self._texts = [text for text in texts if not text.startswith("orbit.")]
        self.warnings: list[tuple[str, str]] = []  # Of all runs so far, each with its name first.

    def plan(self, analysis: Tree, changes: Tree | None = None, with_section: bool = True) -> Scan:
        """`changes` are to the config's `orbit`, and None removes a key."""
        orbit = {key: value for key, value in (self.orbit | (changes or {})).items() if value is not None}
        keys: Tree = {"orbit": orbit, "analysis": analysis}
        return self._model.changed(self._values, keys if with_section else keys | {"section": None}, self._texts)

    def run(self, analysis: Tree, changes: Tree | None = None, with_section: bool = True) -> Contents:
        run = self._machine.run(self.plan(analysis, changes, with_section), self._stop)
        self.warnings += run.warnings
        return run.contents

    def until_failure(self, analysis: Tree) -> Contents | None:
        """The longest orbit that does not fail, with its transient. None if there is none, or if none fails.

        A scan keeps no states of a failed orbit, so shorter ones are tried. They all have one kernel.
        """
        if self.orbit.get("steady") == "true":
            return None
        most = int(self.orbit["steps"]) if "steps" in self.orbit else PARTS
        best, lasts, fails = None, 0, None
        while fails is None or fails - lasts > max(1, lasts // SHARPNESS if self._model.is_adaptive else 1):
            if fails is None and lasts == most:
                return None
            units = min(most, 16 * lasts or 1) if fails is None else (lasts + fails) // 2
            tried = self.run(analysis, self._length_of(units) | {"transient": 0, "sample": None}, with_section=False)
            if is_failure(tried):
                fails = units
            else:
                best, lasts = tried, units
        return best

    def _length_of(self, units: int) -> Tree:
        """So many steps, or with adaptive ones so many `PARTS`."""
        if "steps" in self.orbit:
            return {"steps": units}
        time = f"({self.orbit['time']})"
        if self._model.is_adaptive:
            return {"time": f"{time}*{units / PARTS!r}"}
        return {"time": f"sign{time}*min(abs{time}, {units}*abs({self.orbit['dt']}))"}
