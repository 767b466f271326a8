# The sine circle map. Its winding number locks to each ratio p/q in a tongue that widens with the coupling K.
system:
  type: map
  state: {theta: 0.1}
  parameters: {Omega: 0.5, K: 1}
  equations:
    theta: theta + 2*pi*Omega - K*sin(theta)
  periodic: {theta: 2*pi}
scan:
  Omega: {from: 0, to: 1, points: 1001}
  K: {from: 0, to: 1.5, points: 600}
orbit: {steps: 5000, transient: 3000}
analysis:
  winding: {of: theta}
