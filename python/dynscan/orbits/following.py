"""Computes one orbit, as scans of a single point."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from .._native import Scan
from ..errors import ConfigError
from ..model import Machine, Model, Tree, constant, described, tree_of
from ..output.contents import Array, Contents

STATES = 20_000  # By default.
CROSSINGS = 2_000
FRAMES = 100
FILM_BYTES = 2**28
MOST_EXPONENTS = 8


@dataclass(frozen=True)
class Orbit:
    names: list[str]  # The variables, and then the recorded terms.
    variables: int  # How many of them are variables.
    clock: str  # n or t.
    times: Array
    states: Array  # By time, a field's sites, and name.
    crossings: Array | None  # A flow's points of its section.
    status: str
    period: int | None
    exponents: list[float]
    warnings: list[tuple[str, str]]
    contents: Contents  # Of the run that gave the states, which are its `result`.
    result: str

    @property
    def is_field(self) -> bool:
        return self.states.ndim > 2

    def summary(self) -> str:
        parts = [] if self.status == "ok" else [self.status]
        if self.period is not None and self.period >= 0:
            parts.append(f"period {self.period}" if self.period else "no period found")
        if self.exponents and not math.isnan(self.exponents[0]):
            parts.append("exponents " + ", ".join(f"{each:.4g}" for each in self.exponents))
        return "; ".join(parts)


def follow(
    model: Model,
    values: Mapping[str, float],
    machine: Machine,
    count: int | None = None,
    texts: Sequence[str] = (),
    stop: Callable[[], bool] = bool,
    with_measures: bool = True,
) -> Orbit:
    """The last `count` measured states, or as many frames of a field. `texts` are overrides."""
    model.require_leave_to_run()
    edited = tree_of(model.changed(values, {"analysis": {"last_states": {}}}, texts).config())
    orbit = {key: value for key, value in edited["orbit"].items() if key != "settle"}
    other_texts = [text for text in texts if not text.startswith("orbit.")]

    def plan(analysis: Tree, **keys: Tree | None) -> Scan:
        return model.changed(values, {"orbit": orbit, "analysis": analysis} | keys, other_texts)

    measures = measures_of(model, plan) if with_measures else {}
    if model.is_field:
        result, analysis = film_of(orbit, plan, count)
        runs = [machine.run(plan(analysis | measures), stop)]
    else:
        result, analysis = "last_states", {"last_states": {"count": count or STATES}}
        if "section" in model.tree:
            # With a section, a scan sees only its points, so the way between them takes a run of its own.
            length = f"abs({orbit['time']}) - abs({orbit.get('transient', 0)})"
            sampled = orbit if "dt" in orbit and "rtol" not in orbit else orbit | {"sample": f"({length})/{STATES}"}
            scans = [
                plan(analysis, section=None, orbit=sampled),
                plan({"last_states": {"count": CROSSINGS}} | measures),
            ]
        else:
            scans = [plan(analysis | measures)]
        runs = [machine.run(scan, stop) for scan in scans]

    first, last = runs[0].contents, runs[-1].contents.results
    status = status_of(runs[-1].contents)
    if status_of(first) == "diverged" and not model.is_field:
        keys = {"section": None} if "section" in model.tree else {}
        first = until_escape(
            model, orbit, count or STATES, lambda how, what: machine.run(plan(what, orbit=how, **keys), stop).contents
        )
    states = first.results[result].read()
    times = times_of(first, result, len(states))
    measured = ~np.isnan(states.reshape(len(states), -1)).all(axis=1)
    if status == "diverged":
        measured &= np.isfinite(states.reshape(len(states), -1)).all(axis=1)
    crossings = last["last_states"].read() if len(runs) > 1 else None
    return Orbit(
        names=[str(name) for name in first.scales["variable"].read()],
        variables=len(model.variables),
        clock="n" if model.has_steps else "t",
        times=times[measured].astype(np.int64 if model.has_steps else float),
        states=states[measured],
        crossings=None if crossings is None else crossings[~np.isnan(crossings[:, 0])],
        status=status,
        period=int(last["period"].read()) if "period" in last else None,
        exponents=last["lyapunov"].read().tolist() if "lyapunov" in last else [],
        warnings=list(dict.fromkeys(each for run in runs for each in run.warnings)),
        contents=first,
        result=result,
    )


def status_of(contents: Contents) -> str:
    status = contents.results["status"]
    meanings = dict(zip(status.attributes["flag_values"], status.text("flag_meanings").split(), strict=True))
    return meanings[status.read().item()].replace("_", " ")


def until_escape(model: Model, orbit: Tree, count: int, run: Callable[[Tree, Tree], Contents]) -> Contents:
    """A scan keeps no states of an orbit that diverges, so it is run again, and stopped as it leaves its bound.

    `run` takes the config's `orbit` and `analysis`. The transient counts too, as the orbit may end within it.
    """
    inside = " and ".join(f"abs({name}) <= {orbit['bound']}" for name in model.variables)
    analysis = {"last_states": {"count": count}, "first_time": {"when": f"not ({inside})", "stop": True}}
    whole = orbit | {"transient": 0}
    found = run(whole, analysis)
    elapsed = abs(float(found.results["first_time"].read()) - (constant(orbit.get("start")) or 0))
    if "rtol" in orbit and elapsed > 0:  # Adaptive steps are sampled, and a short orbit needs closer samples.
        return run(whole | {"sample": elapsed / (STATES - 1)}, analysis)
    return found


def measures_of(model: Model, plan: Callable[[Tree], Scan]) -> Tree:
    """The period and the exponents, where the system has them. A field's are dear, and taken only if the scan does."""
    usual = {"period": {}, "lyapunov": {"exponents": min(len(model.variables), MOST_EXPONENTS)}}
    found: Tree = {}
    for name, options in usual.items():
        if name in model.tree["analysis"] or not model.is_field:
            with suppress(ConfigError):
                plan(analysis := {name: model.tree["analysis"].get(name, options)})
                found |= analysis
    return found


def film_of(orbit: Tree, plan: Callable[[Tree], Scan], count: int | None) -> tuple[str, Tree]:
    one = described(plan({"last_states": {}})).results["last_states"].values
    frames = count or max(2, min(FRAMES, FILM_BYTES // (math.prod(one.shape) * one.dtype.itemsize)))
    if orbit.get("steady") == "true":
        return "last_states", {"last_states": {}}
    if "steps" in orbit:
        frames = min(frames, int(orbit["steps"]) + 1)
    # A pattern's growth is the point of a film, so it begins at the start.
    return "snapshots", {"snapshots": {"count": frames, "transient": 0}}


def times_of(contents: Contents, result: str, count: int) -> Array:
    for name in contents.results[result].text("ancillary_variables").split():
        if "times" in contents.results[name].text("plot").split():
            return contents.results[name].read()
    steps = int(tree_of(str(contents.attributes["config"]))["orbit"].get("steps", 0))
    stopped = contents.results["first_time"].read() if "first_time" in contents.results else math.nan
    return np.arange(1 - count, 1) + (steps if math.isnan(stopped) else int(stopped))
