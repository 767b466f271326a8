// `first_time.stop` ends an orbit where its condition first holds.
#include <cmath>
#include <numbers>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(StopAtFirstTime);

TEST_P(StopAtFirstTime, AMapEndsWithTheStateThatEscaped) {
  const std::string config = R"(
system: {type: map, state: {x: 0}, parameters: {c: 0}, equations: {x: x^2 + c}}
scan: {c: [-1, 0.5, 1, 3]}
orbit: {steps: 10000}
analysis: {first_time: {when: abs(x) > 2, stop: true}, last_states: {}})";
  const Data one = scan(config);
  EXPECT_TRUE(agree(one["first_time"], {NAN, 5, 3, 1}));
  EXPECT_EQ(one["status"], (Values{1, 1, 1, 1}));
  EXPECT_EQ(one["last_states"], (Values{0, 3.1533355712890625, 5, 3}));
  EXPECT_TRUE(agree(scan(config, {"--set", "analysis.last_states.count=2"})["last_states"],
                    {-1, 0, 1.62890625, 3.1533355712890625, 2, 5, NAN, 3}));
}

TEST_P(StopAtFirstTime, AMapHasTheSameTimesThroughAnyPauses) {
  const std::string config = R"(
system: {type: map, state: {x: 0}, parameters: {c: 0}, equations: {x: x^2 + 0.25 + c}}
scan: {c: {from: 1e-12, to: 1, points: 99, spacing: log}}
orbit: {steps: 1e6}
analysis: {first_time: {when: x > 2}})";
  const Data stopped =
      scan(config, {"--set", "analysis.first_time.stop=true", "--checkpoint-every", "0.1ms"});
  EXPECT_EQ(stopped.differing(scan(config), {"first_time"}), Names{});
  EXPECT_EQ(stopped["status"], Values(99, 1));
}

TEST_P(StopAtFirstTime, AFlowEndsWithinItsStep) {
  // x = tan(a t) reaches 1 at a t = pi/4, and would blow up at twice that.
  const std::string config = ode("x: 0", "x: a*(1 + x^2)", "parameters: {a: 1}") +
                             "scan: {a: [0.01, 1, 2]}\n"
                             "analysis: {first_time: {when: x > 1, stop: true}, last_states: {}}\n";
  constexpr double quarter = std::numbers::pi / 4;
  for (const std::string orbit : {"orbit: {time: 10, dt: 0.005}", "orbit: {time: 10, rtol: 1e-9}",
                                  "orbit: {time: 10, rtol: 1e-9, method: rosenbrock}"}) {
    const Data data = scan(config + orbit);
    EXPECT_TRUE(agree(data["first_time"], {NAN, quarter, quarter / 2}, 1e-6)) << orbit;
    EXPECT_TRUE(agree(data["last_times"], {10, quarter, quarter / 2}, 1e-6)) << orbit;
    EXPECT_TRUE(agree(data["last_states"], {std::tan(0.1), 1, 1}, 1e-6)) << orbit;
    EXPECT_EQ(data["status"], (Values{1, 1, 1})) << orbit;
  }
}

TEST_P(StopAtFirstTime, AFlowShowsNothingThatComesAfterTheStopInItsStep) {
  const Data data = scan(ode("x: 0, y: 0", "x: 1, y: 1", "events: [{zero: x - 0.6, set: {y: 9}}]") +
                         "section: {every: 0.1}\norbit: {time: 5, dt: 1}\n"
                         "analysis: {first_time: {when: x > 0.35, stop: true}, last_states: {count: 2}}");
  EXPECT_TRUE(agree(data["last_states"], {0.2, 0.2, 0.3, 0.3}, 1e-12));
}

TEST_P(StopAtFirstTime, AFieldEndsWithItsStateThere) {
  const Data data = scan(R"(
system: {type: lattice, shape: [3], state: {x: i}, parameters: {r: 1}, equations: {x: r*x}}
scan: {r: [1, 2]}
orbit: {steps: 5000}
analysis: {first_time: {when: x > 20, stop: true}, last_states: {}})");
  EXPECT_TRUE(agree(data["first_time"], {NAN, 4}));
  EXPECT_EQ(data["last_states"], (Values{0, 1, 2, 0, 16, 32}));
  EXPECT_EQ(data["status"], (Values{1, 1}));
}

}  // namespace
}  // namespace dynscan::test
