# AnTGPU thesis, scan B.3. Both exponents of the Hénon map: stable "swallows" lie inside the chaotic region.
system:
  type: map
  state: {x: 0.25, y: 0.25}
  parameters: {a: 1.4, b: 0.3}
  equations:
    x: 1 + y - a*x^2
    y: b*x
scan:
  a: {from: 0, to: 2, points: 1000, endpoint: false}
  b: {from: 0, to: 1, points: 1000, endpoint: false}
orbit: {steps: 100000, transient: 10000}
analysis:
  lyapunov: {exponents: 2}
