# The double gyre's FTLE field. Its ridges are the barriers to transport between the two cells; with
# `time: -15` they are the lines at which tracers gather.
system:
  type: ode
  state: {x: 0.5, y: 0.25}
  parameters: {A: 0.1, epsilon: 0.25, omega: pi/5}
  define:
    sway: epsilon*sin(omega*t)
    f: sway*x^2 + (1 - 2*sway)*x
  equations:
    x: -pi*A*sin(pi*f)*cos(pi*y)
    y: pi*A*cos(pi*f)*sin(pi*y)*(2*sway*x + 1 - 2*sway)
scan:
  y: {from: 0, to: 1, points: 501}
  x: {from: 0, to: 2, points: 1001}
orbit: {time: 15}
analysis:
  ftle: {}
