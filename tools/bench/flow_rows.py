"""The rows of scans as papers have them: flows with sections, resets, forces and costly equations.

Their plain baselines look only at the ends of steps, so the answers agree to the error of that, and not at the
points where chaos parts the orbits.
"""

from dataclasses import replace

from .agreement import Close, Equal, SameExponents
from .row import Orbit, Row, rk4

DOUBLE = ("double",)

SPIKES = Row(
    "flow-spikes", "Hindmarsh-Rose, spikes in a burst", "hindmarsh_rose", {"current": 512, "b": 512}, (8, 32),
    Orbit(200_000, 50_000, dt=0.02, tolerance=1e-3), ("period",), "SectionPeriod<HindmarshRose, 24>", Equal(0.95),
    operations=(rk4(9, 3), rk4(9, 3)), precisions=DOUBLE, overrides=("analysis.period.tolerance=1e-3",),
)  # fmt: skip

# fmt: off
FLOW_ROWS = [
    Row(
        "flow-kneading", "Lorenz, symbols at maxima", "lorenz_kneading", {"sigma": 1000, "rho": 1000}, (32, 128),
        Orbit(10_000, dt=0.002), ("symbols",), "SectionSymbols<LorenzSeparatrix, 8>",
        # At about one point in seven, chaos makes the last symbols depend on how the equations are rounded.
        Equal(0.8), operations=(0, rk4(6, 3)), precisions=DOUBLE, overrides=("analysis.symbols.count=8",),
    ),
    SPIKES,
    replace(
        SPIKES, name="flow-spikes-adaptive", title="Tsit5 at 1e-8, beside fixed steps", operations=None,
        overrides=(*SPIKES.overrides, "orbit.method=tsit5", "orbit.dt=null"),
    ),
    Row(
        "flow-resets", "forced Izhikevich neuron, means", "izhikevich", {"amplitude": 512, "frequency": 512}, (8, 64),
        Orbit(40_000, 20_000, dt=0.05), ("mean",), "MeanWithEvents<Izhikevich>", Close(0.2, 0.2, share=0.9),
        operations=None, precisions=DOUBLE, overrides=("section=null", "analysis={statistics: [mean]}"),
    ),
    Row(
        "flow-duffing", "forced, 1 exponent", "duffing", {"force": 512, "w": 512}, (8, 64),
        Orbit(30_000, 10_000, dt=0.01), ("lyapunov",), "FirstExponent<Duffing, 100>", SameExponents(0.03),
        operations=None, precisions=DOUBLE,
        overrides=(
            "scan.w.from=0.8", "scan.w.to=1.6", "orbit={time: 600*pi/w, transient: 200*pi/w, dt: 2*pi/w/100}",
            "section=null", "analysis={lyapunov: {exponents: 1}}",
        ),
    ),
    Row(
        "flow-hodgkin-huxley", "maxima", "hodgkin_huxley", {"current": 512, "potassium": 512}, (8, 32),
        Orbit(10_000, 5000, dt=0.02), ("max",), "Maxima<HodgkinHuxley>", Close(0.1, 0.1, share=0.99),
        operations=None, precisions=DOUBLE,
    ),
    Row(
        "flow-gyre", "double gyre, FTLE", "double_gyre", {"y": 1001, "x": 2001}, (64, 128),
        Orbit(300, dt=0.05), ("ftle",), "PlanarFtle<DoubleGyre>", Close(1e-6, 1e-6),
        operations=None, precisions=DOUBLE,
    ),
    Row(
        "flow-lorenz-96", "20 variables, 1 exponent", "lorenz96", {"F": 256, "x0": 256}, (8, 32),
        Orbit(10_000, 2500, dt=0.02), ("lyapunov",), "FirstExponent<Lorenz96<20>, 10>", SameExponents(0.15),
        operations=(rk4(60, 20), 2 * rk4(60, 20)), precisions=DOUBLE,
    ),
]
# fmt: on
