# Identical oscillators on a ring, whose coupling fades with distance. Part of the ring locks, and the rest
# drifts: a chimera.
system:
  type: network
  nodes: 256
  parameters: {alpha: 1.457, kappa: 4, omega: 0.7}
  state: {theta: 6*(uniform() - 0.5)*exp(-30*(i/N - 0.5)^2)}
  periodic: {theta: 2*pi}
  define:
    distance: min(abs(i - j), N - abs(i - j))/N
    G: kappa*exp(-kappa*distance)/(2 - 2*exp(-kappa/2))/N
  equations:
    theta: omega - sum(j, G*sin(theta - theta[j] + alpha))
scan:
  alpha: [1.3, 1.457]
orbit: {time: 300, transient: 200, dt: 0.1}
analysis: {snapshots: {count: 251}}
