// Crossings and extremes that are ruled out cheaply, against those that are sought in every step. A term that
// is no polynomial, or a recorded term, takes the second way.
#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(RareEvents);

const std::string lorenz_scan = lorenz + "scan: {rho: {from: 2, to: 200, points: 67}}\n";

TEST_P(RareEvents, NoCrossingIsLostOrMoved) {
  // With the coarse step, backlogs overflow.
  for (const char* orbit : {"time: 12, transient: 1, dt: 0.002", "time: 12, dt: 0.025"}) {
    const std::string config = lorenz_scan + "orbit: {" + orbit + "}\nanalysis: {last_states: {count: 80}}\n";
    const Data tame = scan(config + "section: {zero: x*y - 20}");
    const Data wild = scan(config + "section: {zero: 1000*atan((x*y - 20)/1000)}");
    EXPECT_GT(present(tame["last_times"]).size(), 1000U);
    EXPECT_TRUE(agree(tame["last_times"], wild["last_times"], 1e-11)) << orbit;
  }
}

TEST_P(RareEvents, TwoCrossingsWithinOneStepAreFoundInEitherDirectionOfTime) {
  // x = 1e-6 - (t - c)^2 is above 0 for a tenth of a step.
  const std::string config = ode("x: 1e-6 - c^2, v: 2*c", "x: v, v: -2", "parameters: {s: 1, c: 3.007*s}") +
                             "scan: {s: [1, -1]}\nanalysis: {last_states: {count: 2}}\n";
  for (const std::string orbit : {"orbit: {time: 9*s, dt: 0.02}\n", "orbit: {time: 9*s, rtol: 1e-10}\n"}) {
    EXPECT_TRUE(agree(scan(config + orbit + "section: {zero: x}")["last_times"],
                      {3.006, 3.008, -3.006, -3.008}, 1e-8));
    EXPECT_TRUE(agree(scan(config + orbit + "section: {zero: x, direction: down}")["last_times"],
                      {NAN, 3.008, NAN, -3.008}, 1e-8));
  }
}

TEST_P(RareEvents, ACrossingAtAStepsVeryEndCountsOnce) {
  const Data data = scan(ode("x: a", "x: -sign(a)", "parameters: {a: 1}") +
                         "scan: {a: [40, -40]}\norbit: {time: 200, dt: 0.25}\nsection: {zero: x}\n"
                         "analysis: {last_states: {count: 2}}");
  EXPECT_TRUE(agree(data["last_times"], {NAN, 40, NAN, 40}, 1e-12));
}

TEST_P(RareEvents, BitsDependNeitherOnNeighboursNorOnPauses) {
  const std::string config = lorenz_scan +
                             "section: {maxima: z}\n"
                             "analysis: {last_states: {count: 5}, period: {max: 4}, statistics: {}}\n";
  for (const std::string orbit : {"orbit: {time: 60, transient: rho/10, dt: 0.02}\nprecision: single",
                                  "orbit: {time: 60, transient: 9}"}) {
    EXPECT_EQ(scan(config + orbit, {"--batch-points", "3", "--checkpoint-every", "0.1ms"})
                  .differing(scan(config + orbit)),
              Names{});
  }
}

TEST_P(RareEvents, ResetsAndSwitchesHaveTheSameBitsWhenEveryStepIsTakenAlone) {
  // Tangent vectors keep a flow with surfaces from cruising.
  const std::string config =
      ode("v: -65, u: -13",
          "v: '0.04*v^2 + 5*v + 150 - u + a*sin(t/7)', u: 'if(v < -60, 0.02, 0.03)*(0.2*v - u)'",
          "parameters: {a: 1}, events: [{zero: v - 30, direction: up, set: {v: -65, u: u + 8}}]") +
      "scan: {a: {from: 0, to: 30, points: 67}}\norbit: {time: 600, transient: 100 + a, dt: 0.05}\n"
      "section: {maxima: v}\nanalysis: {statistics: {}, last_states: {count: 9}}\n";
  const Names results{"min", "max", "mean", "wave_number", "last_states", "last_times", "status"};
  const Data alone = scan(config, {"--set", "analysis.lyapunov={exponents: 1}"});
  EXPECT_EQ(present(alone["last_times"]).size(), 67U * 9);
  EXPECT_EQ(scan(config).differing(alone, results), Names{});
  EXPECT_EQ(scan(config, {"--batch-points", "3", "--checkpoint-every", "0.1ms"}).differing(alone, results),
            Names{});
}

TEST_P(RareEvents, StatisticsOfVariablesAreThoseOfRecordedTerms) {
  for (const char* orbit : {"dt: 0.01", "dt: 0.01, method: tsit5", "method: rosenbrock, rtol: 1e-5"}) {
    const std::string config = lorenz_scan + "orbit: {time: 8, transient: 2.005, " + orbit + "}\n";
    for (const std::string names : {"min, max", "mean, wave_number"}) {
      const std::string analysis = "analysis: {statistics: [" + names + "]}";
      const Data variables = scan(config + analysis);
      const Data recorded =
          scan(config + analysis, {"--set", "system.define={w: x + y}", "--set", "system.record=[w]"});
      for (const std::string& name : names[1] == 'i' ? Names{"min", "max"} : Names{"mean", "wave_number"}) {
        Values expected;
        for (std::size_t i = 0; i < recorded[name].size(); ++i) {
          if (i % 4 != 3) expected.push_back(recorded[name][i]);
        }
        EXPECT_TRUE(agree(variables[name], expected, 1e-10)) << name << ", " << orbit;
      }
    }
  }
}

}  // namespace
}  // namespace dynscan::test
