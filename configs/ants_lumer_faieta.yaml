# Lumer and Faieta's ants sort objects of four kinds into heaps: about 905 clusters become about 113.
# An ant tends to lift an object that fits its neighbours badly, and to drop it where it fits well.
system:
  type: lattice
  shape: [100, 100]
  cells: int
  parameters:
    kp: 0.1
    kd: 0.15
    alpha: 1.25*1000/999  # the mean difference of all pairs of objects
  state:
    c: {scatter: {1: 250, 2: 250, 3: 250, 4: 250}}
  define:
    object: if(load, load, here(c))
    differences: moore(if(c, abs(c - object), 0))
    f: 1/9*max(0, moore(c != 0) - 1/alpha*differences)  # the fitness
    lifts: load == 0 && c != 0 && uniform() < (kp/(kp + f))^2
    drops: load != 0 && c == 0 && uniform() < if(f < kd, 2*f, 1)
  agents:
    count: 1000
    state: {load: 0}
    rules:
      - when: lifts || drops
        set: {load: c, c: load}
      - move: random
scan:
  colony: {realisations: 8}
orbit: {steps: 10000}
analysis: {clusters: {}, last_states: {}}
