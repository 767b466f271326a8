"""Ensembles in cubie, a solver for GPUs. It takes far longer to compile than to solve."""

import os
import time
from pathlib import Path

import numpy as np

from .agreement import Array
from .ensembles import Ensemble

QUEUED = 4  # Solves that are timed together, so that launching one overlaps with computing the one before.


class Cubie:
    def __init__(self, name: str, case: Ensemble, folder: Path) -> None:
        """Keeps cubie's files under $CUBIE_CACHE_DIR, or else under the folder."""
        import cubie
        from cubie.cache_root import set_cache_root

        # Processes that compile at the same time must not write the same files.
        set_cache_root(Path(os.environ.get("CUBIE_CACHE_DIR") or folder) / "".join(filter(str.isalnum, name)))
        real = np.float32 if case.precision == "single" else np.float64
        equations = [f"d{variable} = {slope}" for variable, slope in case.system["equations"].items()]
        self.duration = float(case.time)
        self.solver = cubie.Solver(
            cubie.create_ODE_system(equations, precision=real, states=case.system["state"], parameters={"p": 1.0}),
            algorithm="rodas3p" if case.method == "rosenbrock" else case.method,
            output_types=["state"],
            save_every=self.duration,
            **case.steps,
            **({"step_controller": "fixed"} if "dt" in case.steps else {}),
        )
        self.starts = case.starts().astype(real)
        self.parameters = case.values()[None].astype(real)

    def solve(self) -> Array:
        """A whole call, from arrays on the host to the last states there, as (point, variable)."""
        result = self.solver.solve(self.starts, self.parameters, duration=self.duration)
        return np.asarray(result.state)[-1, : len(self.starts)].T

    def device_seconds(self) -> float:
        """The time of the last `solve` again, with its inputs and results left on the GPU."""
        inputs = self.solver.device_initial_values, self.solver.device_parameters
        started = time.perf_counter()
        for _ in range(QUEUED):
            self.solver.solve(*inputs, duration=self.duration, on_device=True)
        self.solver.kernel.synchronize()
        return (time.perf_counter() - started) / QUEUED
