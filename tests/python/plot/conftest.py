"""Scans that several tests draw."""

from pathlib import Path

import pytest
from pictures import scan

LOGISTIC = """
system: {type: map, state: {x: 0.5}, parameters: {r: 3}, equations: {x: r*x*(1 - x)}}
scan:
  r: {from: 4.2, to: 2, points: 23}
  x: [0.5, 2, 0.3]
orbit: {steps: 3000, transient: 2000}
analysis:
  last_states: {count: 64}
  period: {max: 8}
  lyapunov: {}
  density: {grid: {x: {from: 0, to: 1, bins: 20}}}
  symbols: {partition: {$: x < 0.6, _: otherwise}, sort: true}
  first_time: {when: x < -1, transient: 0}
"""
# The orbit is a circle of radius x, and stays so.
CIRCLE = """
system: {type: ode, state: {x: 1, y: 0}, parameters: {w: 1}, equations: {x: -w*y, y: w*x}}
scan:
  w: {from: 0.01, to: 1, points: 3, spacing: log}
  x: {from: 1, to: 3, points: 3}
orbit: {time: 10, dt: 0.02}
analysis:
  last_states: {count: 400}
  statistics: [min]
"""
# Hopf's normal form. For mu < 0 it rests, with the exponents mu and mu; else it cycles, with 0 and -2 mu. Beside it,
# z decays at the rate -g, or stays on an unstable equilibrium whose exponent g stands in for chaos.
HOPF = """
system:
  type: ode
  state: {x: 0.5, y: 0, z: 0}
  parameters: {mu: 1, g: -3}
  equations: {x: mu*x - y - x*(x^2 + y^2), y: x + mu*y - y*(x^2 + y^2), z: g*z}
scan:
  mu: {from: -0.75, to: 0.75, points: 4}
  g: [-3, 0.5]
orbit: {time: 120*pi, transient: 100, dt: 0.02}
analysis:
  lyapunov: {}
"""
# The momentum stays as it starts, so each orbit fills a horizontal line, unless p is beyond the bound.
TWIST = """
system: {type: map, state: {q: 0, p: 0}, parameters: {k: 0}, equations: {q: "mod(q + p + k, 1)", p: p}}
scan:
  k: [0, 0.01]
  p: [0.1234, 0.3456, 0.789, 20]
orbit: {steps: 300, bound: 10}
analysis:
  last_states: {count: 200}
  period: {}
"""


@pytest.fixture(scope="session")
def logistic(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return scan(tmp_path_factory.mktemp("logistic"), LOGISTIC)


@pytest.fixture(scope="session")
def circle(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return scan(tmp_path_factory.mktemp("circle"), CIRCLE)


@pytest.fixture(scope="session")
def hopf(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return scan(tmp_path_factory.mktemp("hopf"), HOPF)


@pytest.fixture(scope="session")
def twist(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return scan(tmp_path_factory.mktemp("twist"), TWIST)
