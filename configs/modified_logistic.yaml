# AnTGPU thesis, scan B.1. Where the range of an orbit changes with its start at a fixed a, attractors coexist.
system:
  type: map
  state: {x: 0}
  parameters: {a: -0.55}
  equations:
    x: a*sin(x)*(1 - x^2)
scan:
  a: {from: -2.7, to: 1.52, points: 1000, endpoint: false}
  x: {from: -3, to: 3, points: 1000, endpoint: false}
orbit: {steps: 100000, transient: 10000}
analysis:
  statistics: [min, max]
  last_states: {count: 1}
