# Spike adding in the Hindmarsh-Rose neuron. A spike is an upward pass through x = 0, so the period is the
# number of spikes in a burst, and period_time the time from burst to burst.
system:
  type: ode
  state: {x: -1, y: -5, z: 2}
  parameters: {b: 3, current: 3, slow: 0.01}
  equations:
    x: y - x^3 + b*x^2 - z + current
    y: 1 - 5*x^2 - y
    z: slow*(4*(x + 1.6) - z)
scan:
  current: {from: 2.2, to: 4.5, points: 200}
  b: {from: 2.6, to: 3.2, points: 200}
orbit: {time: 8000, transient: 2000}
section: {zero: x, direction: up}
analysis:
  period: {max: 24, tolerance: 1e-4}
