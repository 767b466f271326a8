"""The rows of delay equations, white noise, ensembles and symplectic steps."""

from .agreement import Close, SameMeans
from .row import Orbit, Row

# fmt: off
KIND_ROWS = [
    Row(
        "delay", "Mackey-Glass, maxima", "mackey_glass", {"tau": 512, "beta": 512}, (16, 32),
        Orbit(50_000, 25_000, dt=0.1), ("max",), "DelayMaximum", Close(0.03, 0.03, share=0.9), operations=None,
        overrides=("scan.beta.from=0.15", "scan.beta.to=0.25", "section=null", "analysis={statistics: [max]}"),
    ),
    Row(
        "noise", "double well, last states", "escape", {"D": 64, "x": 16384}, (8, 1024),
        Orbit(10_000, dt=0.01, method="heun"), ("last_states",), "NoisyEnd", SameMeans(), operations=None,
        overrides=("analysis={last_states: {}}",),
    ),
    Row(
        "noise-escape", "double well, first times", "escape", {"D": 64, "x": 16384}, (8, 2048),
        Orbit(200_000, dt=0.01, method="heun"), ("first_time",), "EscapeTime", SameMeans(), operations=None,
    ),
    Row(
        "noise-reduce", "double well, mean and deviation", "well_ensemble", {"D": 16, "rep": 1 << 20}, (4, 1 << 14),
        Orbit(1000, dt=0.01, method="heun"), ("last_states_mean", "last_states_std"), "EnsembleEnd",
        Close(0.025, 0.025), operations=None, is_reduced=True,
    ),
    Row(
        "symplectic", "Hénon-Heiles, drift", "henon_heiles", {"y": 1000, "E": 1000}, (256, 16),
        Orbit(10_000, dt=0.1, method="symplectic"), ("drift",), "EnergyDrift", Close(1e-5, 1e-9, share=0.9),
        operations=None,
        overrides=(
            "scan.E.from=0.05", "scan.E.to=0.125", "scan.y.from=-0.25", "scan.y.to=0.25", "section=null",
            "analysis={}",
            # The same term as the baseline's, which multiplies by a third.
            "orbit.conserved=(px^2 + py^2 + x^2 + y^2)/2 + x^2*y - y^3*(1/3)",
        ),
    ),
]
# fmt: on
