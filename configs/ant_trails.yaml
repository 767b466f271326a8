# Ants lay a pheromone, which spreads and fades. Each goes on roughly as it was heading, but prefers the scent.
# If they heed it enough, they gather on trails.
system:
  type: lattice
  shape: [96, 96]
  parameters: {heed: 8, spreading: 0.005, fading: 0.015}
  state: {scent: 0}
  equations: {scent: (1 - fading)*(scent + spreading*laplace(scent))}
  define:
    ahead: (di*down + dj*right)/sqrt((di^2 + dj^2)*(down^2 + right^2))  # the cosine of the turn
  agents:
    count: 800
    exclusive: false
    state: {down: "if(uniform() < 0.5, -1, 1)", right: floor(3*uniform()) - 1}
    rules:
      - set: {scent: scent + 0.1}
        move:
          weight: (1 + scent/(1 + 0.2*scent))^heed*((1 + ahead)/2)^8
        then: {down: di, right: dj}
scan:
  heed: [0, 4, 8, 12]
orbit: {steps: 2000}
analysis: {last_states: {}}
