# PD8 of the candidates for chaos that docs/reference/numerical-chaos.md cites. It is the Kuramoto-Sivashinsky equation;
# the table has u_xxx for its last term.
system:
  type: pde
  parameters: {L: 100}
  domain: {x: {from: 0, to: L, sites: 256}}
  state: {u: sin(2*pi*x/L)}
  equations: {u: -u*u_x - u_xx - u_xxxx}
orbit: {time: 1000, dt: 0.001}
analysis:
  snapshots: {count: 501}
  lyapunov: {transient: 200, error: true}
  spectrum: {transient: 500}
