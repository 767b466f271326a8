# A kneading atlas of the Lorenz system. The orbit leaves the origin along its unstable manifold, and each
# turn gives a letter for its wing. Where the word changes, there is a homoclinic bifurcation.
system:
  type: ode
  state: {x: 1e-8, y: 1e-8*(sigma + rate)/sigma, z: 0}
  parameters:
    sigma: 10
    rho: 28
    beta: 8/3
    rate: (sqrt((sigma - 1)^2 + 4*sigma*rho) - sigma - 1)/2   # the origin's unstable eigenvalue
  equations:
    x: sigma*(y - x)
    y: x*(rho - z) - y
    z: x*y - beta*z
scan:
  sigma: {from: 5, to: 50, points: 500}
  rho: {from: 10, to: 120, points: 500}
orbit: {time: 8, atol: 1e-16}
section: {maxima: z}
analysis:
  symbols:
    partition: {R: x > 0, L: otherwise}
    count: 64   # more than the orbit has turns, so that each word starts with the first
