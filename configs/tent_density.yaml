# AnTGPU thesis, scan B.5. The tent map's invariant density, whose two bands merge at a = sqrt(2).
# Many short orbits average out the false cycles into which rounding leads a single long one.
system:
  type: map
  state: {x: 0}
  parameters: {a: 1.5}
  equations:
    x: a*if(x < 1/2, x, 1 - x)
scan:
  a: {from: 1.1, to: 2, points: 1000, endpoint: false}
  x: {from: 0, to: 1, points: 350000, endpoint: false}   # one bundle: these orbits share a grid
orbit: {steps: 2000, transient: 1000}
analysis:
  density:
    grid:
      x: {from: 0, to: 1, bins: 1000}
