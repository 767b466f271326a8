// Winding numbers, dominant frequencies and standard deviations.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

const std::string circle_map = R"(
system:
  type: map
  state: {theta: 0.1}
  parameters: {Omega: 0.5, K: 1}
  equations: {theta: theta + Omega - K*sin(2*pi*theta)/(2*pi)}
  periodic: {theta: 1}
orbit: {steps: 20000, transient: 2000}
analysis: {winding: {of: theta}, frequency: {of: cos(2*pi*theta + 1)}, statistics: [std]}
)";

const std::string driven_phase = R"(
system:
  type: ode
  state: {theta: 0}
  parameters: {omega: 2, k: 1, A: 0}
  equations: {theta: omega - k*sin(theta) + A*cos(t)}
  periodic: {theta: 2*pi}
section: {every: 2*pi}
orbit: {time: 1000, transient: 200}
analysis: {winding: {of: theta}}
)";

DYNSCAN_ON_BOTH_BACKENDS(Rotation);

// The golden mean's Omega is from S. J. Shenker, Physica D 5 (1982) 405.
TEST_P(Rotation, TheCircleMapLocksAtAHalfAndWindsByTheGoldenMean) {
  const std::string yaml = circle_map + "scan: {Omega: [0.5, 0.6066610634701, 0.35, 0.05, 2.5, -1.35, 0.65]}";
  const Data data = scan(yaml);
  EXPECT_TRUE(agree(data["winding"], {0.5, 0.618034, 1.0 / 3, 0, 2.5, -4.0 / 3, 2.0 / 3}, 1e-6));
  EXPECT_EQ(data["winding_p"], (Values{1, 0, 1, 0, 5, -4, 2}));
  EXPECT_EQ(data["winding_q"], (Values{2, 0, 3, 1, 2, 3, 3}));
  // A map's frequencies fold back at 1/2, and a fixed point has none.
  EXPECT_TRUE(agree(data["peak_frequency"], {0.5, 1 - 0.618034, 1.0 / 3, NAN, 0.5, 1.0 / 3, 1.0 / 3}, 1e-5));
  EXPECT_EQ(data["peak_amplitude"][3], 0);

  const Data single = scan(yaml, {"--set", "precision=single"});
  EXPECT_TRUE(agree(single["winding"], data["winding"], 2e-5));
  for (const std::size_t locked : {0, 2, 3, 4, 5, 6})
    EXPECT_EQ(single["winding_q"][locked], data["winding_q"][locked]);
}

TEST_P(Rotation, ADoubledCycleKeepsItsRatioAndAFailedOrbitHasNone) {
  // At K = 2.5 the fixed point has doubled its period.
  const Data data = scan(circle_map + "scan: {Omega: [1], K: [2.5]}");
  EXPECT_EQ(data["peak_frequency"], Values{0.5});
  EXPECT_EQ(data["winding_p"], Values{1});
  EXPECT_EQ(data["winding_q"], Values{1});
  const Data spiral = scan(R"(
system:
  type: map
  state: {x: 2, y: 0}
  parameters: {w: 0.1, g: 1}
  define: {c: g*cos(2*pi*w), s: g*sin(2*pi*w)}
  equations: {x: 1 + c*(x - 1) - s*y, y: s*(x - 1) + c*y}
scan: {point: {w: [0.4, -0.1234567, 0.1], g: [1, 1, 2]}}
orbit: {steps: 1000}
analysis: {winding: {around: [x - 1, y]}})");
  EXPECT_TRUE(agree(spiral["winding"], {0.4, -0.1234567, NAN}, 1e-12));
  EXPECT_EQ(spiral["winding_p"], (Values{2, 0, 0}));
  EXPECT_EQ(spiral["winding_q"], (Values{5, 0, 0}));
}

TEST_P(Rotation, APhaseRunsAtAdlersRateOrRests) {
  for (const char* stepping : {"orbit.rtol=1e-8", "orbit.dt=0.05"}) {
    const Data data = scan(driven_phase + "scan: {omega: [2, 1.2, -3, 0.5]}", {"--set", stepping});
    const auto rate = [](double omega) { return std::sqrt(omega * omega - 1) / two_pi; };
    EXPECT_TRUE(agree(data["winding"], {rate(2), rate(1.2), -rate(3), 0}, 1e-6)) << stepping;
    EXPECT_EQ(data["winding_q"], (Values{0, 0, 0, 1})) << stepping;
  }
}

TEST_P(Rotation, AFlowsRatioIsCountedInThePointsOfItsSection) {
  // The first lies on Shapiro's first step, and the others turn freely.
  const Data data =
      scan(driven_phase + "scan: {point: {omega: [1.2, 2/3, -7/2], k: [1, 0, 0], A: [2, 1, 1]}}");
  EXPECT_EQ(data["winding_p"], (Values{1, 2, -7}));
  EXPECT_EQ(data["winding_q"], (Values{1, 3, 2}));
  EXPECT_TRUE(agree(data["winding"], {1 / two_pi, 2 / (3 * two_pi), -3.5 / two_pi}, 1e-6));
}

TEST_P(Rotation, AnEventsKicksCountAsTurns) {
  const Data data = scan(R"(
system:
  type: ode
  state: {theta: 0.05}
  parameters: {kick: 0}
  equations: {theta: 0.1}
  periodic: {theta: 1}
  events: [{zero: sin(2*pi*t), direction: down, set: {theta: theta + kick}}]
scan: {kick: [0.3, -0.35]}
section: {every: 1}
orbit: {time: 400, transient: 10, dt: 0.25}
analysis: {winding: {of: theta}})");
  EXPECT_TRUE(agree(data["winding"], {0.4, -0.25}, 1e-7));
  EXPECT_EQ(data["winding_q"], (Values{5, 4}));
}

// The cycle's period of 5.748991 was found by shooting, in double precision.
TEST_P(Rotation, RosslersCycleHasItsFrequencyWithEveryMethod) {
  for (const char* stepping : {"dt: 0.02", "rtol: 1e-9", "method: taylor"}) {
    const Data data = scan(R"(
system:
  type: ode
  state: {x: 1, y: 1, z: 0}
  equations: {x: -y - z, y: x + 0.2*y, z: 0.2 + z*(x - 2.5)}
analysis: {frequency: {of: x, peaks: 2}, winding: {around: [x, y]}, statistics: [std]}
orbit: {time: 1300, transient: 500, )" +
                           std::string(stepping) + "}");
    EXPECT_TRUE(agree(data["peak_frequency"], {0.173944, 2 * 0.173944}, 2e-6)) << stepping;
    EXPECT_NEAR(data["winding"][0], 0.173944, 1e-6) << stepping;
    // The two sines hold nearly all the variance.
    EXPECT_NEAR(std::hypot(data["peak_amplitude"][0], data["peak_amplitude"][1]) / std::sqrt(2),
                data["std"][0], 0.01);
  }
}

TEST_P(Rotation, PeaksComeStrongestFirstAtAnyScaleOfTime) {
  const std::string yaml = R"(
system:
  type: map
  state: {x: 0}
  parameters: {f: 0.1, drift: 0, tau: 1e6}
  equations: {x: 1000 + 0.5*sin(2*pi*f*n) + 2*cos(2*pi*0.3141*f*n + 1) + drift*exp(-n/tau)}
scan: {point: {f: [0.4, 0.001, 0.4], drift: [0, 0, 1e5]}}
orbit: {steps: 200000}
analysis: {frequency: {of: x, peaks: 3}})";
  const Data data = scan(yaml);
  EXPECT_TRUE(
      agree(data["peak_frequency"], {0.12564, 0.4, NAN, 0.0003141, 0.001, NAN, NAN, 0.12564, 0.4}, 1e-8));
  EXPECT_TRUE(agree(data["peak_amplitude"], {2, 0.5, 0, 2, 0.5, 0, NAN, 2, 0.5}, 1e-4));
  // A drift that rules the first block must not have the samples spread too far for what is left of it.
  const Data settled = scan(yaml, {"--set", "analysis.frequency.peaks=1", "--set",
                                   "system.parameters.tau=2000", "--set", "scan.point.drift=[0, 0, 18]"});
  EXPECT_NEAR(settled["peak_frequency"][2], 0.12564, 1e-8);
  const Data brief = scan(yaml, {"--set", "orbit.steps=100"});
  EXPECT_NEAR(brief["peak_frequency"][0], 0.12564, 1e-4);
  EXPECT_NEAR(brief["peak_frequency"][1], 0.4, 1e-4);
}

TEST_P(Rotation, AllAreTheSameInAnyBatchesAndSlices) {
  const Names pausing{"--batch-points", "3", "--checkpoint-every", "1ms"};
  const std::string map = circle_map + "scan: {Omega: {from: 0, to: 1, points: 37}}";
  EXPECT_EQ(scan(map).differing(scan(map, pausing, 2)), Names{});
  const std::string flow = R"(
system: {type: ode, state: {x: 1, v: 0}, parameters: {mu: 1}, equations: {x: v, v: mu*(1 - x^2)*v - x}}
scan: {mu: {from: -0.5, to: 4, points: 19}}
orbit: {time: 400, transient: 50, dt: 0.02}
analysis: {frequency: {of: x, samples: 256}, winding: {around: [v, x]}, statistics: [std, mean]})";
  const Data whole = scan(flow);
  EXPECT_EQ(whole.differing(scan(flow, pausing)), Names{});
  for (std::size_t i = 3; i < 19; ++i)
    EXPECT_NEAR(whole["peak_frequency"][i], whole["winding"][i], 1e-3) << i;
}

TEST_P(Rotation, TheDeviationKeepsItsDigitsBesideAnOffsetAndAnOutlier) {
  const Data map = scan(R"(
system: {type: map, state: {x: 0, y: 0}, equations: {x: 1e9 + (-1)^n/1024, y: 'if(n == 0, 1e6, 0.1)'}}
orbit: {steps: 100000}
analysis: {statistics: [std]})");
  EXPECT_NEAR(map["std"][0], 1.0 / 1024, 1e-14);
  EXPECT_NEAR(map["std"][1], (1e6 - 0.1) * std::sqrt(99999) / 100000, 1e-7);
  const Data flow = scan(R"(
system: {type: ode, state: {x: 1, y: 0, z: 0}, equations: {x: -y, y: x, z: 1}}
orbit: {time: 21*pi, transient: pi, rtol: 1e-10, settle: true}
analysis: {statistics: [std]})");
  EXPECT_TRUE(agree(flow["std"], {std::sqrt(0.5), std::sqrt(0.5), 10 * two_pi / std::sqrt(12)}, 1e-8));
  // Over the sites 0 to 9, and the steps 1 to 5.
  const Data field = scan(R"(
system: {type: lattice, shape: [10], state: {u: 1e6 + i}, equations: {u: u + 1}}
orbit: {steps: 5}
analysis: {statistics: [std]})");
  EXPECT_NEAR(field["std"][0], std::sqrt(99.0 / 12 + 2), 1e-12);
}

using RotationInput = ProgramTest;

TEST_F(RotationInput, IsRefusedWhereItMakesNoSense) {
  for (const auto& [analysis, message] : std::vector<std::pair<std::string, std::string>>{
           {"winding: {of: x}", "x is no angle"},
           {"winding: {}", "either {of: theta}"},
           {"winding: {around: [x]}", "two coordinates"},
           {"winding: {around: [x, x]}", "cannot go round"},
           {"frequency: {of: r}", "never changes"},
           {"frequency: {of: x, samples: 1000}", "power of two, such as 1024"},
           {"frequency: {of: x, transient: 90}", "at least 16 measured steps"}}) {
    write("scan.yaml", fmt::format("{}orbit: {{steps: 100}}\nanalysis: {{{}}}", logistic, analysis));
    const Outcome outcome = dynscan({run()});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, message));
  }
}

}  // namespace
}  // namespace dynscan::test
