# An Izhikevich neuron under a periodic current: it locks to the force in tongues, with chaos between them.
# The exponents take the resets into account.
system:
  type: ode
  state: {v: -65, u: -13}
  parameters: {a: 0.02, b: 0.2, c: -65, d: 8, amplitude: 5, frequency: 0.02}
  equations:
    v: 0.04*v^2 + 5*v + 140 - u + 10 + amplitude*sin(2*pi*frequency*t)
    u: a*(b*v - u)
  events:
    - {zero: v - 30, direction: up, set: {v: c, u: u + d}}
scan:
  amplitude: {from: 0, to: 10, points: 100}
  frequency: {from: 0.01, to: 0.1, points: 100}
orbit: {time: 150/frequency, transient: 100/frequency}
section: {every: 1/frequency}
analysis:
  period: {max: 16, tolerance: 1e-4}
  lyapunov: {exponents: 1}
