"""The rows of the benchmark.

An operation is an addition, a multiplication, a division or a fused multiply-add. Comparisons and conversions
are free, and so is what could be done rarely, such as rescaling and orthogonalising tangent vectors. The last
exponent of a full spectrum needs no vector, as it follows from the determinant or the trace.
"""

from dataclasses import replace

from .agreement import Close, Equal, SameDensity, SameExponents
from .flow_rows import FLOW_ROWS
from .kind_rows import KIND_ROWS
from .reference import lorenz_end
from .row import Orbit, Row, rk4

SINE = 10  # Operations for a sine or a cosine: about what a reduction and a short polynomial take.


ROSSLER = Row(
    "B.4", "Rössler, 3 exponents", "rossler", {"c": 1000}, (64,),
    Orbit(300_000, 100_000, dt=0.01), ("lyapunov",), "Exponents<Rk4<Rossler>, 3, 10>", SameExponents(0.03),
    operations=(rk4(4, 3), 3 * rk4(4, 3)),
)  # fmt: skip

LORENZ = Row(
    "lorenz-rk4", "fixed steps", "lorenz_ensemble", {"rho": 2**23}, (2**15,),
    Orbit(1000, dt=0.001), ("last_states",), "LastState<Rk4<Lorenz>>", Close(2e-3, 1e-9),
    operations=(0, rk4(6, 3)),
)  # fmt: skip

LORENZ_ADAPTIVE = Row(
    "lorenz-adaptive", "Tsit5 at 1e-8, beside Cash-Karp", "lorenz_ensemble", {"rho": 2**23}, (2**17,),
    Orbit(1000, dt=0.001, method="tsit5", adaptive=True, tolerance=1e-8), ("last_states",), "CashKarp<Lorenz>",
    Close(1e-5, 1e-5), operations=None, precisions=("double",), reference=lorenz_end,
)  # fmt: skip

# fmt: off
ROWS = [
    Row(
        "B.1", "modified logistic, min and max", "modified_logistic", {"a": 1000, "x": 1000}, (7, 128),
        Orbit(100_000, 10_000), ("min", "max"), "Range<ModifiedLogistic>", Close(0.01, 0.01, share=0.95),
        operations=(SINE + 3, SINE + 3),
    ),
    Row(
        "B.2", "gingerbread, period", "gingerbread", {"x": 1000, "y": 1000}, (7, 1000),
        Orbit(100_000, tolerance=1e-3, bound=1000), ("period",), "Period<Gingerbread, 512>", Equal(),
        operations=(2, 2),
    ),
    Row(
        "B.3", "Hénon, 2 exponents", "henon_lyapunov", {"a": 1000, "b": 1000}, (3, 512),
        Orbit(100_000, 10_000), ("lyapunov",), "Exponents<Henon, 2, 3>", SameExponents(0.02, resolved_in_single=1),
        operations=(4, 7), peer=("jax", "henon_exponents"),
    ),
    ROSSLER,
    replace(ROSSLER, name="B.4-large", points={"c": 10**6}, cpu_points=None),
    Row(
        "B.5", "tent, density", "tent_density", {"a": 1000, "x": 350_000}, (20, 5000),
        Orbit(2000, 1000), ("density",), "Density<Tent, Bins<0, 0, 10, 1000>>",
        # In single precision orbits fall into false cycles, which depend on what the compiler fuses.
        SameDensity((25,), distance=0.05), operations=(2, 3),
    ),
    Row(
        "B.6", "piecewise linear, bandcount", "pws_bandcount", {"a": 1000, "u": 1000}, (3, 128),
        Orbit(1_000_000, 10_000), ("bandcount",), "Bandcount<PiecewiseLinear, Bins<0, -20, 20, 128>>", Equal(),
        operations=(2, 3),
    ),
    Row(
        "B.7", "piecewise linear, period", "pws_period", {"a": 1000, "u": 1000}, (7, 512),
        Orbit(100_000, tolerance=1e-4, bound=1000), ("period",), "Period<PiecewiseLinear, 32>", Equal(),
        operations=(2, 2), peer=("jax", "piecewise_linear_period"),
    ),
    Row(
        "B.8", "piecewise linear, symbols", "pws_symbols", {"a": 1000, "u": 1000}, (7, 512),
        Orbit(100_000, tolerance=1e-4, bound=1000), ("symbols",), "Symbols<PiecewiseLinear, 256>", Equal(),
        operations=(2, 2),
    ),
    LORENZ,
    LORENZ_ADAPTIVE,
    replace(
        LORENZ_ADAPTIVE, name="lorenz-matched", title="Tsit5 at 1e-7, for the error of Cash-Karp at 1e-8",
        overrides=("orbit.rtol=1e-7", "orbit.atol=1e-7"),
    ),
    replace(
        LORENZ, name="tsit5-fixed", title="Lorenz", points={"rho": 2**20}, cpu_points=(2**14,),
        orbit=replace(LORENZ.orbit, method="tsit5"), plain="LastState<Tsit5<Lorenz>>", operations=(0, 6 * 6 + 21 * 3),
        precisions=("double",), peer=("diffrax", "lorenz_end"),
    ),
    replace(
        LORENZ_ADAPTIVE, name="tsit5-adaptive", title="Lorenz at 1e-8, beside Cash-Karp", points={"rho": 2**20},
        cpu_points=(2**14,), peer=("diffrax", "lorenz_end"),
    ),
    Row(
        "ikeda", "2 exponents", "ikeda", {"u": 1000, "depth": 1000}, (5, 256),
        Orbit(10_000, 1000), ("lyapunov",), "Exponents<Ikeda, 2, 3>", SameExponents(0.03, resolved_in_single=1),
        operations=(2 * SINE + 10, 2 * SINE + 23),
    ),
    Row(
        "standard-map", "1 exponent", "standard_map", {"k": 1000, "p": 1000}, (9, 256),
        Orbit(10_000, 1000), ("lyapunov",), "Exponents<StandardMap, 1, 3>", SameExponents(0.1),
        operations=(SINE + 2, 2 * SINE + 5),
    ),
    Row(
        "coupled-rossler", "6 exponents", "coupled_rossler", {"detuning": 256, "coupling": 512}, (2, 64),
        Orbit(50_000, 10_000, dt=0.02), ("lyapunov",), "Exponents<Rk4<CoupledRossler>, 6, 10>",
        SameExponents(0.04, resolved_in_single=4), operations=(rk4(13, 6), 6 * rk4(13, 6)),
    ),
    Row(
        "henon-density", "2048² bins", "henon_density", {"x": 1000, "y": 1000}, (64, 256),
        Orbit(10_000, 1000), ("density",), "Density<HenonBundle, Bins<0, -15, 15, 2048>, Bins<1, -5, 5, 2048>>",
        SameDensity((64, 64)), operations=(4, 6),
    ),
    Row(
        "lorenz-density", "256² bins", "lorenz_density", {"x": 1000, "z": 1000}, (32, 128),
        Orbit(10_000, 2000, dt=0.01), ("density",),
        "Density<Rk4<LorenzBundle>, Bins<0, -250, 250, 256>, Bins<2, 0, 500, 256>>", SameDensity((16, 16)),
        operations=(rk4(6, 3), rk4(6, 3) + 2),
    ),
    *FLOW_ROWS,
    *KIND_ROWS,
]
# fmt: on
