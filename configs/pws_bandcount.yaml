# AnTGPU thesis, scan B.6. A piecewise-linear map with a jump is chaotic for a > 1, and its attractor
# breaks into ever more bands as a nears 1.
system:
  type: map
  state: {x: 0.25}
  parameters: {a: 1.5, u: 0}
  equations:
    x: a*x + u + if(x < 0, 1, -1)
scan:
  a: {from: 1, to: 2, points: 1000, endpoint: false}
  u: {from: -1, to: 1, points: 1000, endpoint: false}
orbit: {steps: 1000000, transient: 10000}
analysis:
  bandcount:
    grid:
      x: {from: -2, to: 2, bins: 128}   # leave out `from` and `to` to fit the grid to each attractor
