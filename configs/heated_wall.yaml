# A wall of brick with insulation outside. Its inner face follows a room that is heated by day, and its outer face
# loses heat to the air. Lengths are in metres, times in hours, and temperatures are above the air's.
system:
  type: pde
  parameters: {brick: 0.2, transfer: 25}
  domain: {x: {from: 0, to: 0.3, sites: 31}}
  define:
    conductivity: if(x < brick, 0.8, 0.04)
    capacity: 400
  boundary:
    low: {fixed: 18 + 3*sin(2*pi*t/24)}
    high: {derivative: -transfer*T/conductivity}
  state: {T: 18}
  equations: {T: div(conductivity*grad(T))/capacity}
scan:
  brick: [0.1, 0.15, 0.2, 0.25]
orbit: {time: 4800, transient: 4752, dt: 0.02, sample: 1}
analysis: {snapshots: {count: 49}, period: {max: 48}}
