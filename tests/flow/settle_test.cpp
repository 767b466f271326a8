// Orbits that leap to their ends, against those that are integrated all the way.
#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Settle);

const Names settled{"--set", "orbit.settle=true"};

TEST_P(Settle, KeepsPeriodsTimesAndExtremesOfCyclesAndLeavesChaosAlone) {
  const std::string system =
      ode("x: 1, y: 1, z: 0", "x: -y - z, y: x + 0.2*y, z: 0.2 + z*(x - c)", "parameters: {c: 1}") +
      "scan: {c: [0.3, 2.5, 3.5, 4, 5.7]}\nsection: {maxima: x}\n"
      "analysis: {period: {max: 8}, last_states: {count: 3}, statistics: [min, max]}\n";
  for (const std::string orbit : {"orbit: {time: 4000, transient: 2000, bound: 100, rtol: 1e-10}",
                                  "orbit: {time: 4000, transient: 2000, bound: 100, dt: 0.005}"}) {
    const Data whole = scan(system + orbit);
    const Data leapt = scan(system + orbit, settled);
    EXPECT_EQ(leapt["period"], (Values{-1, 1, 2, 4, 0}));
    EXPECT_EQ(leapt.differing(whole, {"period", "status"}), Names{});
    for (const char* name : {"period_time", "last_states", "min", "max"})
      EXPECT_TRUE(agree(leapt[name], whole[name], 1e-4)) << name;
    EXPECT_TRUE(agree(leapt["last_times"], whole["last_times"], 1e-2));
    EXPECT_EQ(scan(system + orbit, settled + Names{"--batch-points", "2", "--checkpoint-every", "4ms"})
                  .differing(leapt),
              Names{});
  }
}

TEST_P(Settle, EndsAForcedOrbitInPhaseWithinFewOfItsSteps) {
  // The response to cos 2t is (2 sin 2t + cos 2t)/5. The whole orbit would take a million steps.
  const Data data = scan(ode("x: 5", "x: cos(2*t) - x") +
                         "orbit: {time: 30000*pi, max_steps: 5000, settle: true}\nsection: {every: pi}\n"
                         "analysis: {period: {max: 4}, last_states: {count: 5}}");
  EXPECT_EQ(data["period"], Values{1});
  EXPECT_TRUE(agree(data["last_states"], Values(5, 0.2), 1e-6));
  EXPECT_TRUE(agree(data["last_times"],
                    {29996 * M_PI, 29997 * M_PI, 29998 * M_PI, 29999 * M_PI, 30000 * M_PI}, 1e-9));
}

TEST_P(Settle, EndsAnOrbitAtRestButNotBeforeAPopulationHasComeBack) {
  // y takes a time of 92,000 to come back if r is positive. To the end, steps would be 300,000.
  const Data data = scan(ode("x: 0, y: 1e-40", "x: 1 - x, y: r*y*(1 - y)", "parameters: {r: 1}") +
                         "scan: {r: [-1e-3, 1e-3]}\norbit: {time: 1e6, max_steps: 1e5, settle: "
                         "true}\nanalysis: {last_states: {}}");
  EXPECT_TRUE(agree(data["last_states"], {1, 0, 1, 1}, 1e-5));
  EXPECT_EQ(data["last_times"], Values(2, 1e6));
  const Data timed = scan(ode("x: 0", "x: 1 - x") +
                          "orbit: {time: 1e5, max_steps: 5000, settle: true}\n"
                          "section: {every: 1000}\nanalysis: {last_states: {count: 2}}");
  EXPECT_TRUE(agree(timed["last_states"], {1, 1}, 1e-6));
  EXPECT_EQ(timed["last_times"], (Values{99000, 1e5}));
}

TEST_P(Settle, TakesNoSpiralForACycle) {
  const std::string config = ode("x: 2, v: 0", "x: v, v: 1 - x - d*v", "parameters: {d: 1}") +
                             "scan: {d: [0.02, 0.05, 0.3]}\norbit: {time: 9000, transient: 100, dt: 0.05}\n"
                             "section: {maxima: x}\nanalysis: {period: {max: 4, tolerance: 1e-3}}";
  EXPECT_EQ(scan(config, settled)["period"], Values(3, 0));
}

TEST_F(ProgramTest, SettleSaysWhatStandsAgainstIt) {
  write("scan.yaml", lorenz + "orbit: {time: 10, settle: true}\nanalysis: {last_states: {}}");
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"analysis.lyapunov={}", "lyapunov needs the whole orbit"},
           {"analysis.statistics=[mean]", "the mean of statistics needs the whole orbit"},
           {"system.equations.x=if(t < 5, y, -x)",
            "the system depends on t other than through sines and cosines"},
           {"system.equations.x=sin(t) - x", "a forced system needs a section at the force's period"}}) {
    const Outcome outcome = dynscan({{"check", "scan.yaml", "--backend", "cpu", "--set", setting}});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_TRUE(contains(outcome.err, "orbit.settle has no effect: " + message));
  }
}

}  // namespace
}  // namespace dynscan::test
