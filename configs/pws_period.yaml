# AnTGPU thesis, scan B.7. For a < 1 the piecewise-linear map shows period adding: between periods p and q
# lies p + q.
system:
  type: map
  state: {x: 0.25}
  parameters: {a: 0.5, u: 0}
  equations:
    x: a*x + u + if(x < 0, 1, -1)
scan:
  a: {from: 0, to: 1, points: 1000, endpoint: false}
  u: {from: -1, to: 1, points: 1000, endpoint: false}
orbit: {steps: 100000, bound: 1000}
analysis:
  period: {max: 32, tolerance: 1e-4, refine: false}
