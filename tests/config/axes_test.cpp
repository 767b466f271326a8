#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// After one step the state holds the parameters, as the kernel saw them.
const std::string echo = R"(
system:
  type: map
  state: {x: 0, y: 0, z: 0, w: 7}
  parameters: {a: 1, b: 2, c: 3}
  equations: {x: a, y: b, z: c, w: w}
orbit: {steps: 1, bound: 1e308}
analysis: {last_states: {}}
)";

DYNSCAN_ON_BOTH_BACKENDS(Axes);

TEST_P(Axes, KernelsSeeTheStoredCoordinatesSlowestFirst) {
  const Data data = scan(echo + R"(
scan:
  b: {from: -1, to: 1, points: 21}
  a: {from: 1e-3, to: 1e3, points: 7, spacing: log}
  w: [pi, -1]
  c: {from: 1, to: 0, points: 1e1, endpoint: false})");
  EXPECT_EQ(data["a"], (Values{1e-3, 1e-2, 0.1, 1, 10, 100, 1000}));
  EXPECT_EQ(data["c"], (Values{1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1}));
  for (std::size_t i = 0; i < 21; ++i) EXPECT_EQ(data["b"][i], (static_cast<double>(i) - 10) / 10);
  Values expected;
  for (const double b : data["b"]) {
    for (const double a : data["a"]) {
      for (const double w : {M_PI, -1.0}) {
        for (const double c : data["c"]) expected.insert(expected.end(), {a, b, c, w});
      }
    }
  }
  EXPECT_TRUE(agree(data["last_states"], expected));
  EXPECT_EQ(data.shape("status"), (std::vector<u64>{21, 7, 2, 10}));
}

TEST_P(Axes, ATableCombinesWithExtremeRanges) {
  write("p.csv", "w,a\n0.5,1\n1.5,-2e-3\n");
  const Data data = scan(echo + R"(
scan:
  point: {file: p.csv}
  b: {from: -1e-300, to: -1e300, points: 3, spacing: log}
  c: {from: 5, to: 6, points: 1, spacing: log})");
  EXPECT_EQ(data["a"], (Values{1, -2e-3}));
  EXPECT_DOUBLE_EQ(data["b"][1], -1);
  EXPECT_TRUE(agree(data["last_states"],
                    {1,     -1e-300, 5, 0.5, 1,     data["b"][1], 5, 0.5, 1,     -1e300, 5, 0.5,
                     -2e-3, -1e-300, 5, 1.5, -2e-3, data["b"][1], 5, 1.5, -2e-3, -1e300, 5, 1.5}));
}

TEST_P(Axes, ATableMayStandInTheConfig) {
  const Data data = scan(echo + "scan: {point: {w: [0.5, 3/2], a: [1, -2e-3]}}");
  EXPECT_EQ(data["a"], (Values{1, -2e-3}));
  EXPECT_EQ(data["last_states"], (Values{1, 2, 3, 0.5, -2e-3, 2, 3, 1.5}));
}

TEST_P(Axes, NoneGivesOnePoint) {
  const Data data = scan(echo);
  EXPECT_EQ(data["last_states"], (Values{1, 2, 3, 7}));
  EXPECT_EQ(data.shape("status"), std::vector<u64>{});
}

}  // namespace
}  // namespace dynscan::test
