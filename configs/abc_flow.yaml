# The FTLE field of the Arnold-Beltrami-Childress flow, in three dimensions.
system:
  type: ode
  state: {x: 0.5, y: 0.5, z: 0.5}
  parameters: {A: sqrt(3), B: sqrt(2), C: 1}
  equations:
    x: A*sin(z) + C*cos(y)
    y: B*sin(x) + A*cos(z)
    z: C*sin(y) + B*cos(x)
scan:
  x: {from: 0, to: 2*pi, points: 100, endpoint: false}
  y: {from: 0, to: 2*pi, points: 100, endpoint: false}
  z: {from: 0, to: 2*pi, points: 100, endpoint: false}
orbit: {time: 8}
analysis:
  ftle: {}
