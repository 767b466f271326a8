# Stochastic resonance. A force that is too weak to move a particle from one well to the other is followed best with
# some noise: when the mean time in a well is half the force's period. `response` is the part of x in step with it.
system:
  type: ode
  state: {x: -1}
  parameters: {D: 0.1, A: 0.1, omega: 0.02}
  wiener: [w]
  define: {response: 2*x*cos(omega*t)}
  equations:
    x: x - x^3 + A*cos(omega*t) + sqrt(2*D)*w
  record: [response]
scan:
  D: {from: 0.01, to: 0.5, points: 50}
  rep: {realisations: 256}
orbit: {time: 12*2*pi/omega, transient: 2*2*pi/omega, dt: 0.02}
analysis:
  statistics: [mean]
reduce: {over: rep}
