# Cells u climb the gradient of a signal v that they make, and grow logistically. Once the attraction chi passes 4,
# the even state gives way to peaks.
system:
  type: pde
  parameters: {chi: 5}
  domain: {x: {from: 0, to: 25, sites: 128}}
  boundary: reflect
  define: {flux: chi*u*grad(v) - grad(u)}
  state: {u: 1, v: 1 + 0.01*normal()}
  equations:
    u: u*(1 - u) - div(flux)
    v: div(grad(v)) + u - v
scan:
  chi: {from: 3, to: 6, points: 7}
orbit: {time: 500, transient: 490, dt: 0.01, sample: 1}
analysis: {statistics: [min, max], snapshots: {transient: 0}}
