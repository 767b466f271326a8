// Systems that several tests scan.
#pragma once

#include <string>

namespace dynscan::test {

inline const std::string logistic =
    "system: {type: map, state: {x: 0.5}, parameters: {r: 4}, equations: {x: r*x*(1 - x)}}\n";

inline const std::string tent = R"(
system:
  type: map
  state: {x: 4 - pi}
  parameters: {a: 1.5}
  equations:
    x: a*if(x < 1/2, x, 1 - x)
)";

inline const std::string henon = R"(
system:
  type: map
  state: {x: 0.25, y: 0.25}
  parameters: {a: 1.4, b: 0.3}
  equations: {x: 1 + y - a*x^2, y: b*x}
)";

inline const std::string piecewise_linear = R"(
system:
  type: map
  state: {x: 0.25}
  parameters: {a: 0.5, u: 0}
  equations:
    x: a*x + u + if(x < 0, 1, -1)
)";

// Every analysis, on three bundles: a cycle, chaos, and one in which orbits diverge. Add `orbit`.
inline const std::string henon_bundles = henon + R"(
scan:
  a: [1.0, 1.4, 1.41]
  x: {from: -1.5, to: 1.5, points: 19}
  y: {from: -0.4, to: 0.4, points: 11}
analysis:
  statistics: {}
  last_states: {count: 5}
  period: {max: 16, refine: false}
  lyapunov: {}
  density: {grid: {x: {from: -1.2, to: 1.3, bins: 37}, y: {from: -0.4, to: 0.4, bins: 9}}}
  bandcount: {grid: {x: {bins: 50}, y: {bins: 21}}}
  symbols: {partition: {L: x < 0, R: otherwise}, count: 20, sort: true}
)";

}  // namespace dynscan::test
