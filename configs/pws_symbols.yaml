# AnTGPU thesis, scan B.8. The cycles of the piecewise-linear map as words of L and R. Along u, the share
# of L is a devil's staircase.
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
  period: {max: 256, tolerance: 1e-4, refine: false}
  symbols:
    partition: {L: x < 0, R: otherwise}
    count: 256
    sort: true    # one cycle gives one word, wherever the orbit stopped
