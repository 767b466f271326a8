# PD1 of the candidates for chaos that docs/reference/numerical-chaos.md cites.
system:
  type: pde
  parameters: {L: 100}
  domain: {x: {from: 0, to: L, sites: 256}}
  state: {u: 0.1*sin(2*pi*x/L) - 0.1}
  equations: {u: u*u_x}
orbit: {time: 1000, dt: 0.001}
analysis:
  snapshots: {count: 501}
  lyapunov: {transient: 200, error: true}
  spectrum: {transient: 500}
