# Attractors of the Hénon map that are born and die beside the main one, each with its share of the starts.
system:
  type: map
  state: {x: 0, y: 0}
  parameters: {a: 1.4, b: 0.3}
  equations:
    x: 1 + y - a*x^2
    y: b*x
scan:
  a: {from: 1.055, to: 1.085, points: 101}
  x: {from: -1.5, to: 1.5, points: 100}
  y: {from: -0.45, to: 0.45, points: 50}
orbit: {steps: 30000}
analysis:
  attractors: {match: true, entropy: {box: 5}}
