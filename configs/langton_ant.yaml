# Langton's ant turns right on a white cell and left on a black one, flips the cell, and walks on.
# After about 10,000 steps of disorder it builds a highway, which repeats every 104 steps.
system:
  type: lattice
  shape: [128, 128]
  cells: bit
  state: {black: 0}
  agents:
    count: 1
    start: i == 64 && j == 64
    state: {down: -1, right: 0}
    rules:
      - set:
          down: if(black, -right, right)
          right: if(black, down, -down)
          black: not black
        move: {by: [down, right]}
orbit: {steps: 11500}
analysis: {last_states: {}, last_agents: {count: 1000}}
