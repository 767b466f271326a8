# Where white noise has driven particles that all start in one of two wells.
system:
  type: ode
  state: {x: -1}
  parameters: {D: 0.1}
  wiener: [w]
  equations: {x: x - x^3 + sqrt(2*D)*w}
scan:
  D: {from: 0.1, to: 0.3, points: 16}
  rep: {realisations: 1048576}
orbit: {time: 10, dt: 0.01}
analysis:
  last_states: {}
reduce: {over: rep, with: [mean, std]}
