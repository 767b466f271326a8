# Bratu's problem of thermal ignition on the unit square. Each steady state starts from the one before, along the
# lower branch. It folds at lambda = 6.808, and the points past that get status 3.
system:
  type: pde
  parameters: {lambda: 1}
  domain: {x: {to: 1, sites: 33}, y: {to: 1, sites: 33}, elements: p2}
  boundary: {fixed: 0}
  state: {u: 0}
  equations: {u: laplace(u) + lambda*exp(u)}
scan:
  lambda: {from: 0, to: 7, points: 71, carry: true}
orbit: {steady: true}
analysis:
  probes: {at: [[0.5, 0.5]]}
  integrals: {heat: lambda*exp(u)}
