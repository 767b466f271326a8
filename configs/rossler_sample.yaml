# Rössler's system at Sobol points that fill a box of all three parameters: where it is chaotic, and how fast it turns.
system:
  type: ode
  state: {x: 1, y: 1, z: 0}
  parameters: {a: 0.2, b: 0.2, c: 5.7}
  equations:
    x: -y - z
    y: x + a*y
    z: b + z*(x - c)
scan:
  point: {sobol: 16384, ranges: {a: [0.05, 0.25], b: [0.2, 1], c: [2, 10]}}
orbit: {time: 3000, transient: 500, dt: 0.02}
analysis:
  lyapunov: {exponents: 1}
  frequency: {of: x}
