// Delay differential equations.
#include <fmt/core.h>

#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Delays);

const std::string last_state = "analysis: {last_states: {}}\n";
const std::string linear = ode("x: 1", "x: '-delay(x, tau)'", "parameters: {tau: 1}");
const std::string mackey_glass = ode("x: 0.9", "x: 0.2*past/(1 + past^10) - 0.1*x",
                                     "parameters: {tau: 17}, define: {past: 'delay(x, tau)'}");

// Of that linear equation: a polynomial that gains a term with each delay.
double exact_solution(double time, double tau) {
  if (tau == 0) return std::exp(-time);
  double sum = 0;
  for (int k = 0; k < 60 && time >= (k - 1) * tau; ++k)
    sum += std::pow((k - 1) * tau - time, k) / std::tgamma(k + 1);
  return sum;
}

TEST_P(Delays, GiveTheExactSolutionForLagsFromZeroOn) {
  const Values lags{0, 0.003, 0.37, 1, 1.2345};
  const std::string config = linear + last_state + "scan: {tau: [0, 0.003, 0.37, 1, 1.2345]}\n";
  for (const auto& [time, known] : {std::pair{2, -1.0 / 2}, {3, -1.0 / 6}, {4, 5.0 / 24}}) {
    Values exact;
    for (const double lag : lags) exact.push_back(exact_solution(time, lag));
    EXPECT_NEAR(exact[3], known, 1e-14);
    EXPECT_TRUE(agree(scan(config + fmt::format("orbit: {{time: {}, rtol: 1e-10}}", time))["last_states"],
                      exact, 1e-10));
    EXPECT_TRUE(agree(scan(config + fmt::format("orbit: {{time: {}, dt: 0.013}}", time))["last_states"],
                      exact, 1e-8));
  }
}

// No break falls on the grid. Without steps that end at them, the order would be 1 or 2.
TEST_P(Delays, KeepTheMethodsOrderAcrossBreaks) {
  for (const std::string& system : {
           // The state jumps at the start.
           ode("x: 1", "x: '0.5*sin(delay(x, 1.3131)) - delay(x, 0.777)'", "history: {x: cos(3*t) - 2}"),
           ode("x: 1", "x: '-delay(x, 1 + 0.3*sin(x))'", "history: {x: 0.2}"),
           ode("v: 0, a: 1", "v: '1.5 - v + 0.3*delay(v, 0.41)', a: '3 + sin(delay(a, 0.613) - a)'",
               "periodic: {a: 2*pi}, events: [{zero: v - 1, direction: up, set: {v: 0}}]"),
       }) {
    const Data data =
        scan(system + last_state + "orbit: {time: 7, dt: h, max_delay: 2}\nscan: {h: [0.04, 0.01, 0.001]}",
             {"--set", "system.parameters.h=1"});
    const Values& ends = data["last_states"];
    const std::size_t size = ends.size() / 3;
    for (std::size_t i = 0; i < size; ++i) {
      const double coarse = std::abs(ends[i] - ends[2 * size + i]);
      EXPECT_LT(coarse, 1e-6) << system;
      EXPECT_GT(coarse / std::abs(ends[size + i] - ends[2 * size + i]), 128) << system;
    }
  }
}

TEST_P(Delays, SwitchWhereTheDelayedValueCrosses) {
  // A relay: x runs a delay past 0 before it turns, so its period is four delays.
  const Data data = scan(ode("x: 0.3", "x: '-sign(delay(x, 0.7))'") +
                         "orbit: {time: 100, transient: 10}\nsection: {zero: x, direction: up}\n"
                         "analysis: {period: {max: 4}, statistics: [max]}");
  EXPECT_EQ(data["period"][0], 1);
  EXPECT_NEAR(data["period_time"][0], 2.8, 1e-9);
  EXPECT_NEAR(data["max"][0], 0.7, 1e-9);
}

TEST_P(Delays, HaveTheKnownLeadingExponents) {
  // The real parts of the roots of s + exp(-s).
  const Values roots{-0.318132, -0.318132, -2.062278};
  const std::string three = "analysis: {lyapunov: {exponents: 3}}\n";
  EXPECT_TRUE(agree(scan(linear + three + "orbit: {time: 2100, transient: 100}")["lyapunov"], roots, 5e-4));
  const Values fixed =
      scan(linear + three + "scan: {tau: [0, 1]}\norbit: {time: 600, transient: 100, dt: 0.05}")["lyapunov"];
  EXPECT_TRUE(agree({fixed.begin() + 3, fixed.end()}, roots, 2e-3));
  EXPECT_TRUE(agree({fixed.begin(), fixed.begin() + 3}, {-1, -HUGE_VAL, -HUGE_VAL}, 1e-6));

  // The values are those of an independent computation.
  const Data chaos = scan(mackey_glass +
                          "scan: {tau: [17, 30]}\norbit: {time: 1e5, transient: 1000, rtol: 1e-6}\n"
                          "analysis: {lyapunov: {exponents: 4, kaplan_yorke: true}}");
  const Values& found = chaos["lyapunov"];
  EXPECT_TRUE(agree({found.begin(), found.begin() + 3}, {0.0051, 0, -0.0388}, 6e-4));
  EXPECT_TRUE(agree({found.begin() + 4, found.end()}, {0.0070, 0.0021, 0, -0.0163}, 7e-4));
  EXPECT_TRUE(agree(chaos["kaplan_yorke"], {2.13, 3.56}, 0.05));
}

TEST_P(Delays, ThatDependOnTheStateLeaveACycleItsZeroExponent) {
  const Data data = scan(ode("x: 0.5, a: 0", "x: '-2*tanh(delay(x, 1 + 0.3*sin(x)))', a: 1 - sin(a)/2 + x/4",
                             "periodic: {a: 2*pi}") +
                         "orbit: {time: 1100, transient: 100, max_delay: 1.3, rtol: 1e-6}\n"
                         "analysis: {lyapunov: {exponents: 3}}");
  EXPECT_NEAR(data["lyapunov"][0], 0, 3e-3);
  EXPECT_LT(data["lyapunov"][2], -0.1);
}

TEST_P(Delays, CountAPeriodByTheDelayedValuesToo) {
  // On this section x is always 1.
  const Data data =
      scan(mackey_glass +
           "scan: {tau: [7, 14, 17]}\norbit: {time: 6000, transient: 4000, dt: 0.2}\n"
           "section: {zero: x - 1, direction: up}\nanalysis: {period: {max: 8, tolerance: 1e-4}}");
  EXPECT_EQ(data["period"], (Values{1, 2, 0}));
}

TEST_P(Delays, MayBeOnlyRecorded) {
  const Data data = scan(
      ode("x: 0", "x: cos(t)", "define: {before: 'delay(x, 2)'}, record: [before], history: {x: sin(t)}") +
      "orbit: {time: 5, sample: 1}\nanalysis: {last_states: {count: 5}}");
  Values exact;
  for (int t = 1; t <= 5; ++t) exact.insert(exact.end(), {std::sin(t), std::sin(t - 2)});
  EXPECT_TRUE(agree(data["last_states"], exact, 1e-7));
}

TEST_P(Delays, OfAFewOrbitsHaveRoomForVeryManySteps) {
  const Data data =
      scan(ode("x: 1, y: 0", "x: y, y: -x", "define: {before: 'delay(x, 3000)'}, record: [before]") +
           last_state + "orbit: {time: 3100, rtol: 1e-12}");
  EXPECT_NEAR(data["last_states"][2], std::cos(100), 1e-8);
}

TEST_P(Delays, CarryTheWholeHistoryAlongASweep) {
  const Data data = scan(linear + last_state +
                         "scan: {tau: {values: [1, 1, 1, 1, 1], carry: true}}\n"
                         "orbit: {time: 0.8, dt: 0.01}");
  for (int i = 0; i < 5; ++i) EXPECT_NEAR(data["last_states"][i], exact_solution(0.8 * (i + 1), 1), 1e-9);
}

TEST_P(Delays, GiveTheSameBitsWithAndWithoutCruisingAndInAnyBatches) {
  const std::string config = mackey_glass +
                             "scan: {tau: {from: 0, to: 30, points: 41}}\nprecision: single\n"
                             "orbit: {time: 800, dt: 0.1}\n";
  const Data cruising = scan(config + last_state);
  // Samples at every step keep a flow from cruising.
  const Data stepping = scan(config +
                             "analysis: {last_states: {}, symbols: {partition: {L: x < 1, R: otherwise}, "
                             "count: 8000}}");
  EXPECT_EQ(stepping.differing(cruising, {"last_states", "status"}), Names{});
  EXPECT_EQ(
      scan(config + last_state, {"--batch-points", "7", "--checkpoint-every", "1ms"}, 2).differing(cruising),
      Names{});
}

TEST_P(Delays, NameWhatEndsAnOrbit) {
  write("scan.yaml",
        ode("x: 1", "x: '0.1*cos(t) + 1 - 0*delay(x, x)'") + last_state + "orbit: {time: 9, max_delay: 3}");
  EXPECT_TRUE(contains(dynscan({run("long.h5")}).err, "longer than orbit.max_delay"));
  write("scan.yaml",
        linear + last_state + "scan: {tau: [-1, 1]}\norbit: {time: 9, rtol: 1e-13, history_steps: 16}");
  const std::string said = dynscan({run()}).err;
  EXPECT_TRUE(contains(said, "at tau = -1: a delay is negative"));
  EXPECT_TRUE(contains(said, "at tau = 1: the steps within the longest delay did not fit"));
  EXPECT_EQ(Data(path("scan.h5"))["status"], (Values{3, 3}));
}

}  // namespace
}  // namespace dynscan::test
