"""ODE ensembles on which dynscan is compared with other solvers: one system, solved for many values of `p`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .agreement import Array

Config = dict[str, Any]

# An initial value is a number or `p`.
LORENZ = {
    "type": "ode",
    "state": {"x": 1.0, "y": 0.0, "z": 0.0},
    "equations": {"x": "10*(y - x)", "y": "x*(p - z) - y", "z": "x*y - 8/3*z"},
}
VAN_DER_POL = {"type": "ode", "state": {"x": 2.0, "y": 0.0}, "equations": {"x": "y", "y": "p*(1 - x*x)*y - x"}}
HENON_HEILES = {
    "type": "ode",
    "state": {"x": 0.0, "y": "p", "u": 0.3, "v": 0.0},
    "equations": {"x": "u", "y": "v", "u": "-x - 2*x*y", "v": "-y - x^2 + y^2"},
}
KEPLER = {
    "type": "ode",
    "state": {"x": 1.0, "y": 0.0, "u": 0.0, "v": "p"},
    "equations": {"x": "u", "y": "v", "u": "-x*(x^2 + y^2)^(-1.5)", "v": "-y*(x^2 + y^2)^(-1.5)"},
}


def scan(system: Config, axis: object, orbit: Config, analysis: Config, **rest: object) -> Config:
    system = system | {"parameters": {"p": 1}}
    return {"system": system, "scan": {"p": axis}, "orbit": orbit, "analysis": analysis, **rest}


def span(low: float, high: float, points: int) -> Config:
    return {"from": low, "to": high, "points": points}


@dataclass(frozen=True)
class Ensemble:
    system: Config
    low: float
    high: float
    points: int
    time: float
    method: str
    steps: dict[str, float]
    precision: str
    # The most by which last states may differ from another solver's or the exact ones, as the median over points.
    agreement: float
    checked: int = 128  # How many points are compared with the exact solution.

    def sized(self, scale: float) -> "Ensemble":
        return replace(self, points=max(2, round(self.points * scale)))

    def values(self) -> Array:
        return np.linspace(self.low, self.high, self.points)

    def sample(self) -> Array:
        """The indices of the points that are checked."""
        return np.linspace(0, self.points - 1, min(self.checked, self.points)).astype(int)

    def starts(self) -> Array:
        """As (variable, point)."""
        values = self.values()
        starts = self.system["state"].values()
        return np.array([values if start == "p" else np.full_like(values, start) for start in starts])

    def config(self, as_array: bool = False) -> Config:
        axis = self.values() if as_array else span(self.low, self.high, self.points)
        orbit = {"time": self.time, "method": self.method, **self.steps}
        return scan(self.system, axis, orbit, {"last_states": {}}, precision=self.precision)


def median_difference(first: Array, second: Array) -> float:
    """Over the points of two arrays of (point, variable), in the max-norm."""
    return float(np.median(np.abs(first - second).max(axis=1)))


# Many short orbits, as solvers for GPUs are usually tested.
ENSEMBLES = {
    "Lorenz, RK4, single": Ensemble(LORENZ, 0, 21, 2**22, 1, "rk4", {"dt": 2**-10}, "single", 1e-3),
    "Lorenz, RK4, double": Ensemble(LORENZ, 0, 21, 2**22, 1, "rk4", {"dt": 2**-10}, "double", 1e-8),
    "Lorenz, Tsit5": Ensemble(LORENZ, 0, 21, 2**22, 1, "tsit5", {"rtol": 1e-8, "atol": 1e-8}, "double", 1e-5),
    "van der Pol, single": Ensemble(
        VAN_DER_POL, 1, 3, 2**20, 20, "tsit5", {"rtol": 1e-5, "atol": 1e-6}, "single", 1e-2
    ),
    "stiff van der Pol": Ensemble(
        VAN_DER_POL, 100, 1000, 2**17, 1000, "rosenbrock", {"rtol": 1e-6, "atol": 1e-8}, "double", 1e-2, checked=16
    ),
}

# A few long orbits, for which high orders pay. Each is solved at several tolerances.
LONG_ORBITS = {
    "Hénon-Heiles": Ensemble(HENON_HEILES, 0.05, 0.25, 512, 2000, "taylor", {}, "double", 1e-2),
    "Kepler": Ensemble(KEPLER, 0.7, 1.2, 512, 500, "taylor", {}, "double", 1e-2, checked=32),
}
