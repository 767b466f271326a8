# Ricker's model of a population whose growth rate differs from year to year. As the noise grows, the years scatter
# more widely about the capacity 1. Only the summaries of the realisations are stored.
system:
  type: map
  state: {x: 0.01}
  parameters: {r: 0.3, sigma: 0.1}
  equations:
    x: x*exp(r*(1 - x) + sigma*normal())
scan:
  sigma: {from: 0.05, to: 0.3, points: 6}
  rep: {realisations: 100000}
orbit: {steps: 40}
analysis:
  last_states: {count: 40}
  first_time: {when: x > 0.5}
reduce: {over: rep, with: [mean, std]}
