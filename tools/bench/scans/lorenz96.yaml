# The largest Lyapunov exponent of the Lorenz-96 model, with its 20 variables written out.
system:
  type: ode
  state:
    x0: 1
    x1: 1
    x2: 1
    x3: 1
    x4: 1
    x5: 1
    x6: 1
    x7: 1
    x8: 1
    x9: 1
    x10: 1
    x11: 1
    x12: 1
    x13: 1
    x14: 1
    x15: 1
    x16: 1
    x17: 1
    x18: 1
    x19: 1
  parameters: {F: 8}
  equations:
    x0: (x1 - x18)*x19 - x0 + F
    x1: (x2 - x19)*x0 - x1 + F
    x2: (x3 - x0)*x1 - x2 + F
    x3: (x4 - x1)*x2 - x3 + F
    x4: (x5 - x2)*x3 - x4 + F
    x5: (x6 - x3)*x4 - x5 + F
    x6: (x7 - x4)*x5 - x6 + F
    x7: (x8 - x5)*x6 - x7 + F
    x8: (x9 - x6)*x7 - x8 + F
    x9: (x10 - x7)*x8 - x9 + F
    x10: (x11 - x8)*x9 - x10 + F
    x11: (x12 - x9)*x10 - x11 + F
    x12: (x13 - x10)*x11 - x12 + F
    x13: (x14 - x11)*x12 - x13 + F
    x14: (x15 - x12)*x13 - x14 + F
    x15: (x16 - x13)*x14 - x15 + F
    x16: (x17 - x14)*x15 - x16 + F
    x17: (x18 - x15)*x16 - x17 + F
    x18: (x19 - x16)*x17 - x18 + F
    x19: (x0 - x17)*x18 - x19 + F
scan:
  F: {from: 4, to: 10, points: 256}
  x0: {from: 1.1, to: 2.1, points: 256}
orbit: {time: 200, transient: 50, dt: 0.02}
analysis:
  lyapunov: {exponents: 1}
