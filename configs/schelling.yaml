# Schelling's two kinds of people. One with too few of their own kind next door moves to a random empty home.
# Mild wishes are enough to part the town.
system:
  type: lattice
  shape: [64, 64]
  cells: int
  parameters: {wish: 0.3, people: 3600}
  state:
    kind: {scatter: {1: people/2, 2: people/2}}
  agents:
    count: people
    start: kind != 0
    take: [kind]
    rules:
      - when: moore(kind == here(kind)) < wish*moore(kind != 0)
        move: {to: [floor(64*uniform()), floor(64*uniform())]}
scan:
  wish: {from: 0, to: 0.8, points: 17}
  town: {realisations: 8}
orbit: {steps: 1000}
analysis: {clusters: {}}
reduce: {over: town}
