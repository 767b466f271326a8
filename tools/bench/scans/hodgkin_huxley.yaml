# The highest voltage of the Hodgkin-Huxley axon, which tells spiking from rest. Its rates are full of
# exponentials and divisions. The potassium gate is called k, as n is the number of the step.
system:
  type: ode
  state: {V: -65, m: 0.05, h: 0.6, k: 0.32}
  parameters: {current: 0, potassium: 36}
  equations:
    V: current - 120*m^3*h*(V - 50) - potassium*k^4*(V + 77) - 0.3*(V + 54.4)
    m: 0.1*(V + 40)/(1 - exp(-(V + 40)/10))*(1 - m) - 4*exp(-(V + 65)/18)*m
    h: 0.07*exp(-(V + 65)/20)*(1 - h) - h/(1 + exp(-(V + 35)/10))
    k: 0.01*(V + 55)/(1 - exp(-(V + 55)/10))*(1 - k) - 0.125*exp(-(V + 65)/80)*k
scan:
  current: {from: 0, to: 20, points: 512}
  potassium: {from: 20, to: 40, points: 512}
orbit: {time: 200, transient: 100, dt: 0.02}
analysis:
  statistics: [max]
