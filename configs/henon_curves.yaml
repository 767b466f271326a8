# The Hénon map's periods up to 8, as a ground for its bifurcation curves: see dynscan curves.
system:
  type: map
  state: {x: 0, y: 0}
  parameters: {a: 1.4, b: 0.3}
  equations:
    x: 1 + y - a*x^2
    y: b*x
scan:
  a: {from: 0.7, to: 2.05, points: 1200}
  b: {from: -0.1, to: 0.42, points: 800}
orbit: {steps: 3000}
analysis:
  period: {max: 8, tolerance: 1e-4, refine: false}
