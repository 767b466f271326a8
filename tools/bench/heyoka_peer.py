"""Ensembles in the batch mode of heyoka, a Taylor solver that compiles its steps for the CPU's vectors."""

import time

import numpy as np

from .agreement import Array
from .ensembles import Ensemble

BATCH = 16  # Orbits that step together. Several vectors of them hide the time that instructions wait for each other.


class Heyoka:
    """For systems in which `p` is an initial value."""

    def __init__(self, case: Ensemble) -> None:
        import heyoka

        variables = {name: heyoka.expression(name) for name in case.system["state"]}
        slopes = case.system["equations"]
        system = [(each, eval(slopes[name].replace("^", "**"), {}, variables)) for name, each in variables.items()]
        self.case = case
        self.solver = heyoka.taylor_adaptive_batch(system, np.zeros((len(system), BATCH)), tol=case.steps["rtol"])

    def solve(self) -> tuple[float, Array]:
        """The seconds on one core, and the last states as (point, variable)."""
        states = np.pad(self.case.starts(), [(0, 0), (0, -self.case.points % BATCH)], mode="edge")
        started = time.perf_counter()
        for batch in np.hsplit(states, states.shape[1] // BATCH):
            self.solver.set_time(0.0)
            self.solver.state[:] = batch
            self.solver.propagate_until(float(self.case.time))
            batch[:] = self.solver.state
        return time.perf_counter() - started, states.T[: self.case.points]
