# The Poincaré section x = 0 of the Hénon-Heiles system at the energy E: each start gets the momentum px that puts
# it on that energy surface. SALI tells tori from chaos.
system:
  type: ode
  state: {x: 0, y: 0, px: "sqrt(2*E - py^2 - y^2 + 2/3*y^3)", py: 0}
  parameters: {E: 0.125}
  define: {energy: (px^2 + py^2 + x^2 + y^2)/2 + x^2*y - y^3/3}
  equations: {x: px, y: py, px: -x - 2*x*y, py: -y - x^2 + y^2}
scan:
  y: {from: -0.42, to: 0.66, points: 37}
orbit: {time: 10000, dt: 0.1, method: symplectic, conserved: energy}
section: {zero: x, direction: up}
analysis:
  last_states: {count: 1000}
  sali: {}
