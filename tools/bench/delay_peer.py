"""The part `jitcdde`: three exponents of the Mackey-Glass equation on one core, beside that package."""

import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from .agreement import Array
from .program import Program
from .record import Finding

TIME, TRANSIENT, TOLERANCE, EXPONENTS = 10_000, 1000, 1e-6, 3


def with_jitcdde(delays: Array) -> tuple[float, Array]:
    """The seconds without compiling, and the exponents."""
    from jitcdde import jitcdde_lyap, t, y
    from symengine import Symbol

    tau = Symbol("tau")
    rate = [0.2 * y(0, t - tau) / (1 + y(0, t - tau) ** 10) - 0.1 * y(0)]
    solver = jitcdde_lyap(
        rate, n_lyap=EXPONENTS, control_pars=[tau], delays=[0, tau], max_delay=delays.max(), verbose=False
    )
    solver.compile_C()
    started, found = time.perf_counter(), []
    for delay in delays:
        solver.purge_past()
        solver.constant_past([0.9], time=0)
        solver.delays, solver.max_delay = [0, delay], delay
        solver.set_parameters(delay)
        solver.set_integration_parameters(rtol=TOLERANCE, atol=TOLERANCE)
        solver.adjust_diff()
        # It makes its vectors orthogonal once for each call, and these are as seldom as they can safely be.
        steps = [solver.integrate(until)[1:] for until in range(100, TIME + 1, 100)][TRANSIENT // 100 :]
        found.append(np.average([rates for rates, _ in steps], axis=0, weights=[weight for _, weight in steps]))
    return time.perf_counter() - started, np.array(found)


def measure_delay_exponents(program: Program, repeats: int, scale: float) -> Finding:
    program, delays = replace(program, backend="cpu"), np.linspace(17, 30, max(2, round(32 * scale)))
    settings = [
        f"scan.tau={delays.tolist()}",
        f"orbit={{time: {TIME}, transient: {TRANSIENT}, rtol: {TOLERANCE}, atol: {TOLERANCE}}}",
        "section=null",
        f"analysis={{lyapunov: {{exponents: {EXPONENTS}}}}}",
    ]
    seconds = program.kernel_seconds("mackey_glass", settings, repeats)
    title, text = f"Mackey-Glass, {EXPONENTS} exponents at {len(delays)} delays, one core", f"{1e3 * seconds:.0f} ms"
    if find_spec("jitcdde") is None:
        return Finding(title, seconds, f"{text}; jitcdde is not installed")
    theirs, exponents = with_jitcdde(delays)
    gap = np.median(np.abs(exponents - program.read(["lyapunov"])["lyapunov"]), axis=0).max()
    if not gap < 2e-3:
        raise RuntimeError(f"the exponents differ from jitcdde's by {gap:.1e}")
    return Finding(title, seconds, f"{text}; jitcdde {1e3 * theirs:.0f} ms, with exponents {gap:.0e} apart")
