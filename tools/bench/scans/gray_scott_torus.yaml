# One large field of the Gray-Scott reaction, from a smooth start, so that a baseline can reach the same end.
system:
  type: pde
  domain: {x: {from: 0, to: 20.48, sites: 2048}, y: {from: 0, to: 20.48, sites: 2048}}
  define: {wave: sin(2*pi*y/0.64)*sin(2*pi*x/1.28)}
  state: {u: 0.7 + 0.2*wave, v: 0.2 - 0.1*wave}
  equations:
    u: 2e-5*laplace(u) - u*v^2 + 0.04*(1 - u)
    v: 1e-5*laplace(v) + u*v^2 - 0.1*v
orbit: {time: 1000, dt: 1}
analysis:
  last_states: {}
