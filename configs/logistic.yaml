# The bifurcation diagram of the logistic map, with the period and the Lyapunov exponent at each r.
# It takes a second or two on a laptop.
system:
  type: map
  state: {x: 0.3}
  parameters: {r: 3.5}
  equations:
    x: r*x*(1 - x)
scan:
  r: {from: 2.8, to: 4, points: 2401}
orbit: {steps: 100000, transient: 10000}
analysis:
  last_states: {count: 256}     # plot these against r
  period: {max: 64}
  lyapunov: {}
