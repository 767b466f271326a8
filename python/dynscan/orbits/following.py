"""Computes one orbit, as scans of a single point."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..errors import ConfigError
from ..model import Machine, Model, Tree, described, tree_of
from ..output.contents import Array, Contents
from ..plotting.results import Kind, Output
from .runs import Runs, is_failure, status_of

STATES = 20_000  # By default.
CROSSINGS = 2_000
FRAMES = 100
FILM_BYTES = 2**28
MOST_EXPONENTS = 8
OTHER_ATTRACTOR = (
    "the exponents are not known: their tangent vectors change the adaptive steps, and with those this orbit ends "
    "elsewhere. Add lyapunov to the scan, or give it fixed steps"
)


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
    runs = Runs(model, values, texts, machine, stop)
    measures = measures_of(model, runs) if with_measures else {}
    steering = model.steering()
    # Exponents that the scan lacks would change its adaptive steps, so they get a run of their own.
    is_apart = model.is_adaptive and "lyapunov" in measures and "lyapunov" not in steering
    apart = {"lyapunov": measures.pop("lyapunov")} if is_apart else {}
    measures |= steering
    kept = count or STATES
    # A few states would not tell whether that run ends on the same attractor.
    enough = max(kept, STATES) if apart else kept
    result, states_wanted = film_of(runs, count) if model.is_field else ("last_states", {"count": enough})
    if "section" in model.tree:
        # With a section, a scan sees only its points, so the way between them takes a run of its own.
        seen = {"last_states": {"count": CROSSINGS}}
        measured = runs.run(seen | measures)
        length = f"abs({runs.orbit['time']}) - abs({runs.orbit.get('transient', 0)})"
        sample = {"sample": f"({length})/{STATES}"} if model.is_adaptive else {}
        shown = runs.run({result: states_wanted} | steering, sample, with_section=False)
        crossings = whole_rows(measured.results["last_states"].read())
    else:
        seen, crossings = {result: states_wanted}, None
        shown = measured = runs.run(seen | measures)

    status, warnings = status_of(measured), list(runs.warnings)
    exponents = measured.results["lyapunov"].read().tolist() if "lyapunov" in measured.results else []
    if apart:
        exponents = [math.nan] * int(apart["lyapunov"]["exponents"])
        if not is_failure(shown):
            other = runs.run(seen | measures | apart)
            if ends_alike(measured, other, shown):
                exponents, warnings = other.results["lyapunov"].read().tolist(), runs.warnings
            else:
                warnings.append(("orbit_differs", OTHER_ATTRACTOR))
    if is_failure(shown):
        shown = runs.until_failure({result: states_wanted}) or shown

    states = shown.results[result].read()
    is_known = ~np.isnan(states.reshape(len(states), -1)).all(axis=1) & (not is_failure(shown))
    times = times_of(shown, result, len(states))
    is_known &= np.diff(times, prepend=np.nan) != 0  # A film that was cut short has more frames than steps.
    is_known[:-kept] = False
    return Orbit(
        names=[str(name) for name in shown.scales["variable"].read()],
        variables=len(model.variables),
        clock="n" if model.has_steps else "t",
        times=times[is_known].astype(np.int64 if model.has_steps else float),
        states=states[is_known],
        crossings=crossings,
        status=status,
        period=int(measured.results["period"].read()) if "period" in measured.results else None,
        exponents=exponents,
        warnings=list(dict.fromkeys(warnings)),
        contents=shown,
        result=result,
    )


def whole_rows(states: Array) -> Array:
    return np.asarray(states[~np.isnan(states[:, 0])])


def ends_alike(one: Contents, other: Contents, sampled: Contents) -> bool:
    """Whether two runs end on one attractor: with one status and period, and with states of nearly one extent."""
    if any(one.results[key].read() != other.results[key].read() for key in ("status", "period") if key in one.results):
        return False
    first, second, way = (whole_rows(each.results["last_states"].read()) for each in (one, other, sampled))
    if not (len(first) and len(second)):
        return len(first) == len(second)
    first, second = first[len(first) // 2 :], second[len(second) // 2 :]
    gap = np.maximum(*(np.abs(end(first, axis=0) - end(second, axis=0)) for end in (np.min, np.max)))
    return not (gap > 0.25 * np.ptp(way, axis=0) + 1e-3 * np.abs(way).max()).any()


def measures_of(model: Model, runs: Runs) -> Tree:
    """The period and the exponents, where the system has them. A field's are dear, and taken only if the scan does."""
    usual = {"period": {}, "lyapunov": {"exponents": min(len(model.variables), MOST_EXPONENTS)}}
    found: Tree = {}
    for name, options in usual.items():
        if name in model.tree["analysis"] or not model.is_field:
            with suppress(ConfigError):
                runs.plan(analysis := {name: model.tree["analysis"].get(name, options)})
                found |= analysis
    return found


def film_of(runs: Runs, count: int | None) -> tuple[str, Tree]:
    """The analysis that gives a field's frames, and its options."""
    if runs.orbit.get("steady") == "true":
        return "last_states", {}
    one = described(runs.plan({"last_states": {}})).results["last_states"].values
    frames = count or max(2, min(FRAMES, FILM_BYTES // (math.prod(one.shape) * one.dtype.itemsize)))
    if "steps" in runs.orbit:
        frames = min(frames, int(runs.orbit["steps"]) + 1)
    # A pattern's growth is the point of a film, so it begins at the start.
    return "snapshots", {"count": frames, "transient": 0}


def times_of(contents: Contents, result: str, count: int) -> Array:
    output = Output(contents)
    if times := output.ancillary(output.results[result], Kind.TIMES):
        return times.variable.read()
    return np.arange(1 - count, 1) + int(tree_of(str(contents.attributes["config"]))["orbit"].get("steps", 0))
