# The forced double-well Duffing oscillator, seen once in each period of the force: a bifurcation diagram.
system:
  type: ode
  state: {x: 1, v: 0}
  parameters: {damping: 0.3, force: 0.3, w: 1.2}
  equations:
    x: v
    v: x - x^3 - damping*v + force*cos(w*t)
scan:
  force: {from: 0.2, to: 0.7, points: 1001}
orbit: {time: 500*2*pi/w, transient: 300*2*pi/w}
section: {every: 2*pi/w}
analysis:
  last_states: {count: 100}
  period: {max: 32}
  lyapunov: {}
