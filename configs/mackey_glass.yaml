# The Mackey-Glass equation for blood cells, which are made in answer to their number a time tau earlier. A longer
# delay takes it from rest through period doubling to chaos.
system:
  type: ode
  state: {x: 0.9}
  parameters: {tau: 17, beta: 0.2}
  equations:
    x: beta*delay(x, tau)/(1 + delay(x, tau)^10) - 0.1*x
scan:
  tau: {from: 5, to: 30, points: 1001}
orbit: {time: 20000, transient: 5000}
section: {maxima: x}
analysis:
  last_states: {count: 200}
  period: {max: 32}
  lyapunov: {exponents: 3}
