# The periods of the Hénon map at 16 million points, of which only those near a border are computed.
system:
  type: map
  state: {x: 0.25, y: 0.25}
  parameters: {a: 1.4, b: 0.3}
  equations:
    x: 1 + y - a*x^2
    y: b*x
scan:
  a: {from: 0, to: 2, points: 4097}
  b: {from: 0, to: 1, points: 4097}
orbit: {steps: 10000}
analysis:
  period: {max: 32, refine: false}
refine: {by: period}
