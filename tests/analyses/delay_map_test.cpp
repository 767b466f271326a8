// Maps with delays.
#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(DelayMaps);

TEST_P(DelayMaps, AreTheMapsThatKeepTheirPastAsVariables) {
  const std::string rest = R"(
scan: {a: [0.2, 0.5, 1, 1.4]}
orbit: {steps: 20000, transient: 1000}
analysis: {last_states: {}, period: {refine: false}, lyapunov: {exponents: 2}})";
  const Data delayed = scan(
      "system: {type: map, state: {x: 0.1}, history: {x: x - n/10}, parameters: {a: 1},"
      " equations: {x: '1 - a*x^2 + 0.3*delay(x, 1)'}}" +
      rest);
  const Data plain = scan(
      "system: {type: map, state: {x: 0.1, y: 0.2}, parameters: {a: 1}, equations: {x: 1 - a*x^2 + 0.3*y, y: "
      "x}}" +
      rest);
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(delayed["last_states"][i], plain["last_states"][2 * i]);
  EXPECT_EQ(delayed["period"], (Values{1, 2, 4, 0}));
  EXPECT_TRUE(agree(delayed["lyapunov"], plain["lyapunov"], 1e-3));
}

TEST_P(DelayMaps, HaveThePeriodOfTheirWholeHistory) {
  // A square wave, which keeps each value for k + 1 steps. All its exponents are those of a rotation.
  const std::string config = R"(
system: {type: map, state: {x: 1}, parameters: {k: 1}, equations: {x: '-delay(x, k)'}}
scan: {k: [0, 1, 6, 30, 40]}
orbit: {steps: 5000}
analysis: {period: {}, lyapunov: {exponents: 2}})";
  const Data data = scan(config);
  EXPECT_EQ(data["period"], (Values{2, 4, 14, 62, 0}));
  EXPECT_TRUE(agree(data["lyapunov"], {0, -HUGE_VAL, 0, 0, 0, 0, 0, 0, 0, 0}, 1e-3));
  EXPECT_EQ(scan(config, {"--batch-points", "2", "--checkpoint-every", "1ms"}).differing(data), Names{});
}

TEST_P(DelayMaps, TakeLagsFromTheStateAndCarryTheirHistory) {
  const Data data = scan(R"(
system: {type: map, state: {x: 1}, parameters: {c: 0}, equations: {x: 'mod(x + delay(x, mod(x, 4)) + c, 101)'}}
scan: {c: {values: [1, 2, 3], carry: true}}
orbit: {steps: 11, max_delay: 3}
analysis: {last_states: {}})");
  std::vector<int> x{1, 1, 1, 1};
  for (int c = 1; c <= 3; ++c) {
    for (int n = 0; n < 11; ++n) x.push_back((x.back() + x[x.size() - 1 - x.back() % 4] + c) % 101);
    EXPECT_EQ(data["last_states"][c - 1], x.back());
  }
}

}  // namespace
}  // namespace dynscan::test
