# AnTGPU thesis, scan B.2. Hexagonal islands of periodic orbits in the gingerbreadman map's chaotic sea.
system:
  type: map
  state: {x: 0, y: 0}
  equations:
    x: 1 - y + abs(x)
    y: x
scan:
  x: {from: -10, to: 10, points: 1000, endpoint: false}
  y: {from: -10, to: 10, points: 1000, endpoint: false}
orbit: {steps: 100000, bound: 1000}
analysis:
  period: {max: 512, tolerance: 1e-3, refine: false}
