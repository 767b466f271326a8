# The van der Pol oscillator, from harmonic to very stiff. For large mu its period nears (3 - 2 ln 2) mu.
system:
  type: ode
  state: {x: 2, y: 0}
  parameters: {mu: 1000}
  equations:
    x: y
    y: mu*(1 - x^2)*y - x
scan:
  mu: {from: 0.5, to: 1e4, points: 500, spacing: log}
orbit: {time: 100 + 12*mu, transient: 50 + 2*mu, method: rosenbrock}
section: {maxima: x}
analysis:
  period: {max: 2}
  statistics: [min, max]
