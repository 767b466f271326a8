# Orbits whose lengths differ a hundredfold between neighbouring points. `lane_use` in the --report shows
# how well lanes are kept busy.
system:
  type: ode
  state: {x: 1, y: 1, z: 20}
  parameters: {rho: 28, span: 100^uniform()}
  equations:
    x: 10*(y - x)
    y: x*(rho - z) - y
    z: x*y - 8/3*z
scan:
  rho: {from: 28, to: 29, points: 1000000}
orbit: {time: span}
analysis:
  last_states: {}
