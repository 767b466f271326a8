# A flow from data: an eddy in a bay of 6 km by 4 km, whose currents are given in km/h at the nodes of an uneven
# grid, stirred by a tide. Measured currents would come from files, as in u: {file: currents.nc, variable: uo};
# docs/reference/data.md tells how. Drifters that the ebb takes out through the mouth, at x = 6, get the status 6.
system:
  type: ode
  state: {x: 2, y: 2}
  parameters: {tide: 0.03}
  data:
    u:
      coordinates: {y: {from: 0, to: 4}, x: [0, 0.8, 1.8, 3, 4.4, 6]}
      interpolation: cubic
      values:
        - [0, 0.38, 0.72, 0.78, 0.45, 0]
        - [0, 0.27, 0.51, 0.55, 0.32, 0]
        - [0, 0, 0, 0, 0, 0]
        - [0, -0.27, -0.51, -0.55, -0.32, 0]
        - [0, -0.38, -0.72, -0.78, -0.45, 0]
    v:
      coordinates: {y: {from: 0, to: 4}, x: [0, 0.8, 1.8, 3, 4.4, 6]}
      interpolation: cubic
      values:
        - [0, 0, 0, 0, 0, 0]
        - [-0.45, -0.39, -0.19, 0.1, 0.28, 0.1]
        - [-0.64, -0.55, -0.27, 0.14, 0.4, 0.14]
        - [-0.45, -0.39, -0.19, 0.1, 0.28, 0.1]
        - [0, 0, 0, 0, 0, 0]
  equations:
    x: u(y, x) + tide*x*(7 - x)*sin(2*pi*t/12.42)
    y: v(y, x)
scan:
  x: {from: 0, to: 6, points: 601}
  y: {from: 0, to: 4, points: 401}
orbit: {time: 36, rtol: 1e-6}
analysis:
  ftle: {}
