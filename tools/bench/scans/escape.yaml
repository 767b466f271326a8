# The time that white noise takes to drive a particle from one well into the other.
system:
  type: ode
  state: {x: -1}
  parameters: {D: 0.1}
  wiener: [w]
  equations: {x: x - x^3 + sqrt(2*D)*w}
scan:
  D: {from: 0.1, to: 0.3, points: 64}
  x: {from: -1.1, to: -0.9, points: 16384}
orbit: {time: 2000, dt: 0.01}
analysis:
  first_time: {when: x > 1, stop: true}
