# Kuramoto's oscillators, coupled all to all, lock at K = 4/pi. The order parameter r shows it.
system:
  type: network
  nodes: 200
  parameters: {K: 1.5}
  state: {theta: 2*pi*uniform()}
  periodic: {theta: 2*pi}
  define:
    omega: 2*(i + 0.5)/N - 1
    r: hypot(mean(cos(theta)), mean(sin(theta)))
  equations:
    theta: omega + K/N*sum(j, sin(theta[j] - theta))
  record: [r]
scan:
  K: {from: 0, to: 2.5, points: 251}
orbit: {time: 300, transient: 200, dt: 0.1, sample: 1}
analysis: {statistics: [mean]}
