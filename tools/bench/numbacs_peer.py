"""The FTLE of gridded velocities in numbacs, with its default solver and tolerances, on one core."""

import time

from .agreement import Array


def numbacs_ftle(
    grid: tuple[Array, Array, Array], u: Array, v: Array, starts: tuple[Array, Array], length: float, cubic: bool
) -> tuple[list[float], Array]:
    """The seconds of two runs after the one that compiles, each with fitting its splines, and the FTLE as (x, y)."""
    import numba
    import numpy as np
    from numbacs import diagnostics, flows, integration

    numba.set_num_threads(1)
    x, y = starts

    def fit() -> tuple[object, Array, Array]:
        ranges = tuple((axis[0], axis[-1], len(axis)) for axis in grid)
        return flows.get_interp_arrays_2D(*grid, u, v) if cubic else (ranges, u, v)

    # It compiles the address of the data into the flow, so they must be kept. Like dynscan's, that is not timed.
    data = fit()
    flow = (flows.get_flow_2D if cubic else flows.get_flow_linear_2D)(*data, extrap_mode="linear")
    seconds = []
    for _ in range(3):
        started = time.process_time()
        fit()
        ends = integration.flowmap_grid_2D(flow, 0.0, length, x, y, np.array([1.0]))
        ftle = diagnostics.ftle_grid_2D(ends, length, x[1] - x[0], y[1] - y[0])
        seconds.append(time.process_time() - started)
    return seconds[1:], ftle
