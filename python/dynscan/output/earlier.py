"""The self-describing attributes of outputs that were written before dynscan stored them.

This is the only Python file that knows analyses' results by name. A new result does not belong here: its planner
gives it the attributes, which docs/reference/format.md defines.
"""

import math
import re
from typing import Any

Attributes = dict[str, Any]


def row(long_name: str, plot: str = "", flags: dict[int, str] | None = None, **others: str) -> Attributes:
    codes = {"flag_values": list(flags), "flag_meanings": " ".join(flags.values())} if flags else {}
    return {"long_name": long_name, **({"plot": plot} if plot else {}), **codes, **others}


STATUSES = dict(enumerate(["not_computed", "ok", "diverged", "gave_up", "unstable_cycle", "no_crossing", "left_data"]))
BOX_DIMENSIONS = ("capacity", "information", "correlation")

# `ancillary_variables` is cut down to those that the file has.
PER_POINT = {
    "status": row("status", "flags aside", STATUSES),
    "min": row("min"),
    "max": row("max"),
    "mean": row("mean"),
    "wave_number": row("wave number"),
    "last_states": row("last states", "states", ancillary_variables="last_times"),
    "last_times": row("time", "times"),
    "snapshots": row("snapshots", "states", ancillary_variables="snapshot_times"),
    "snapshot_times": row("time", "times"),
    "period": row("period", "counts", {0: "no_period_found", -1: "diverged", -2: "too_few_crossings"}),
    "period_time": row("duration of a period", "jumps"),
    "multiplier": row("multiplier", "signed survives"),
    "lyapunov": row("Lyapunov exponent", "exponents", ancillary_variables="lyapunov_error"),
    "lyapunov_error": row("standard error", "error"),
    "kaplan_yorke": row("Kaplan–Yorke dimension"),
    "ftle": row("finite-time Lyapunov exponent", "exponents"),
    "first_time": row("first time", "survives", nan_meaning="never"),
    "symbols": row("symbols"),
    "rotation_number": row("rotation number"),
    "spectrum": row("power", "logarithmic"),
    "attractor": row(
        "attractor",
        "labels",
        {-1: "diverged", -2: "not_settled", -3: "past_the_cap"},
        ancillary_variables="bundle_status",
    ),
}
PER_BUNDLE = {
    "bundle_status": row("status of the bundle", "flags aside", {0: "not_computed", 1: "ok"}),
    "density": row("states per bin", "histogram"),
    "density_outside": row("states outside the grid", "aside"),
    "bandcount": row("bands", "counts", {-1: "diverged"}),
    "entropy": row("entropy"),
    **{
        f"{kind}_dimension": row(f"{kind} dimension", ancillary_variables=f"{kind}_dimension_error")
        for kind in BOX_DIMENSIONS
    },
    **{f"{kind}_dimension_error": row("spread of the slopes", "error") for kind in BOX_DIMENSIONS},
    "attractor_count": row("attractors", "counts", {-3: "too_many_to_count"}),
    "attractors/kind": row("kind", "flags aside", {0: "none", 1: "cycle", 2: "aperiodic", 3: "equilibrium"}),
    "attractors/period": row("period", "counts aside", {0: "no_cycle"}),
    "attractors/period_time": row("duration of a period", "jumps aside"),
    "attractors/share": row("share of the bundle", "aside"),
    "attractors/point": row("point", "aside"),
    "attractors/min": row("min", "aside"),
    "attractors/max": row("max", "aside"),
}
# The scan's axes are told by the markers, sites have always had their role, and NAME_bin has the role "bin".
ROLES = {
    "variable": "component",
    "state_variable": "component",
    "exponent": "component",
    "sample": "time",
    "snapshot": "time",
}


def role_of(dimension: str) -> str:
    return ROLES.get(dimension, "bin" if dimension.endswith("_bin") else "index")


def attributes_of(name: str, config: str) -> Attributes:
    """Those of the result with that name in a scan with that stored config; none for a name that no release wrote."""
    if name not in PER_POINT | PER_BUNDLE:
        return {}
    found = {**(PER_POINT | PER_BUNDLE)[name], "per": "point" if name in PER_POINT else "bundle"}
    system = section(config, "system")
    flow = setting(system, "type") in ("ode", "pde")
    # A flow that is driven in time has no exponent that is zero just because it moves along its orbit.
    autonomous = not re.search(r"\bt\b", system)
    if flow and ((name == "lyapunov" and autonomous) or (name == "last_states" and not section(config, "section"))):
        found["plot"] += " flow"
    if name == "lyapunov" and (resolution := resolution_of_exponents(config)):
        found["resolution"] = resolution
    return found


def resolution_of_exponents(config: str) -> float | None:
    """One over the measured length of an orbit, in the exponents' unit; None if that length is a formula."""
    orbit, own = section(config, "orbit"), section(section(config, "analysis"), "lyapunov", indent="  ")
    try:
        length = product(setting(orbit, "steps") or setting(orbit, "time"))
        transient = product(setting(own, "transient") or setting(orbit, "transient") or "0")
        return 1 / (abs(length) - abs(transient)) / (math.log(2) if setting(own, "base") == "2" else 1)
    except (ValueError, ZeroDivisionError):
        return None


# dynscan itself laid out the stored config, so these patterns find a key without a YAML library, which the plotting
# command must do without.
def section(config: str, key: str, indent: str = "") -> str:
    """The text after `key:`, with the lines below it that are indented further."""
    found = re.search(rf"^{indent}{key}:(.*(?:\n{indent} .*)*)", config, re.MULTILINE)
    return found[1] if found else ""


def setting(text: str, key: str) -> str:
    found = re.search(rf"\b{key}: ([^,}}\n]+)", text)
    return found[1].strip("\"' ") if found else ""


def product(text: str) -> float:
    """The value of a number, or of a product such as `200*pi`."""
    return math.prod(math.pi if factor.strip() == "pi" else float(factor) for factor in text.split("*"))
