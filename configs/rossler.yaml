# AnTGPU thesis, scan B.4. The Rössler system's spectrum: period doubling leads to chaos as c grows.
system:
  type: ode
  state: {x: 0, y: 0, z: 0}
  parameters: {a: 0.15, b: 0.2, c: 10}
  equations:
    x: -y - z
    y: x + a*y
    z: b + z*(x - c)
scan:
  c: {from: 3, to: 12, points: 1000, endpoint: false}
orbit: {time: 3000, transient: 1000, dt: 0.01}
analysis:
  lyapunov: {exponents: 3}
