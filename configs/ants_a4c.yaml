# The ant sleeping model of Chen, Xu and Chen (A4C): about 905 clusters become about 104.
# The objects are the ants. One that fits its neighbours badly tends to wake, and goes where it fits best.
system:
  type: lattice
  shape: [100, 100]
  cells: int
  parameters:
    beta: 0.1
    alpha: 1.25*1000/999  # the mean difference of all pairs of objects
  state:
    c: {scatter: {1: 250, 2: 250, 3: 250, 4: 250}}
  define:
    differences: moore(if(c, abs(c - here(c)), 0))
    f: 1/9*max(0, moore(c != 0) - 1/alpha*differences)  # the fitness
  agents:
    count: 1000
    start: c != 0
    take: [c]
    rules:
      - when: uniform() < beta^2/(beta^2 + f^2)
        move: {where: c == 0, best: f}
scan:
  colony: {realisations: 8}
orbit: {steps: 10000}
analysis: {clusters: {}, last_states: {}}
