# Convection and diffusion along a cylinder whose ends are held at 0 and 1, and whose side is insulated. A faster
# flow pushes the rise into a layer at the outlet. The exact mean is 1/speed - 1/(exp(speed) - 1).
system:
  type: pde
  parameters: {k: 1, speed: 5}
  domain: {mesh: meshes/cylinder.msh, elements: p2}
  boundary: {inlet: {fixed: 0}, outlet: {fixed: 1}}
  state: {u: z}
  equations: {u: div(k*grad(u)) - speed*u_z}
scan:
  speed: {from: 1, to: 10, points: 10}
orbit: {steady: true}
analysis:
  statistics: [mean]
  probes: {at: [[0, 0, 0.5]]}
  last_states: {}
