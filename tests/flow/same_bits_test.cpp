#include <csignal>

#include "flow/flows.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

// Adaptive steps, an event, a switch, a section and every analysis, with no library function.
const std::string impacts = R"yaml(
system:
  type: ode
  state: {x: 1, v: 0}
  parameters: {force: 1}
  equations: {x: v, v: "-x - 0.05*v + force*if(mod(t, 2.3) < 1, 1, -1)"}
  events: [{zero: x, direction: down, set: {v: -0.8*v}}]
scan: {force: [0.3, 1.1], x: {from: 0.1, to: 30, points: 37}}
orbit: {time: 2000, transient: 20}
section: {maxima: x}
analysis:
  statistics: {}
  last_states: {count: 3}
  period: {max: 8}
  lyapunov: {}
  density: {grid: {x: {from: 0, to: 2, bins: 9}}}
  bandcount: {grid: {x: {bins: 300}}}
  symbols: {partition: {L: x < 0.5, H: otherwise}}
  ftle: {}
  first_time: {when: v > 0.9}
)yaml";

DYNSCAN_ON_BOTH_BACKENDS(FlowBits);

TEST_P(FlowBits, AreTheSameForAnyRanksSlicesAndRestarts) {
  const Data first = scan(impacts, {"--threads", "1"});
  EXPECT_EQ(first["status"], Values(74, 1));
  EXPECT_EQ(scan(impacts, {"--batch-points", "5"}, 3).differing(first), Names{});

  const Names in_slices = run() + Names{"--checkpoint-every", "0.1ms", "--batch-points", "20"};
  for (const int signal : {SIGKILL, SIGUSR1}) {
    const std::vector<Path> before = restart_files(path("scan.h5"));
    const auto process = start({in_slices});
    ASSERT_TRUE(eventually([&] { return restart_files(path("scan.h5")).size() > before.size() + 1; }));
    process->signal(signal);
    EXPECT_NE(process->wait().code, 0);
  }
  ASSERT_EQ(dynscan({{"resume", "scan.h5", "--batch-points", "7"}, 2}).code, 0);
  EXPECT_EQ(Data(path("scan.h5")).differing(first), Names{});
}

TEST_P(FlowBits, OfFixedStepsDoNotDependOnOtherAnalyses) {
  const std::string config =
      lorenz +
      "scan: {rho: {from: 20, to: 30, points: 11}}\norbit: {time: 50, dt: 0.01}\nprecision: single\n";
  const Data more = scan(
      config + "analysis: {last_states: {}, lyapunov: {transient: 7.777}, statistics: {transient: 1.234}}");
  EXPECT_EQ(scan(config + "analysis: {last_states: {}}").differing(more, {"last_states"}), Names{});
}

TEST_P(FlowBits, LanesStayBusyWhereCostVariesAHundredfold) {
  scan(lorenz +
           "scan: {rho: {from: 28, to: 29, points: 4096}}\norbit: {time: '0.3*100^uniform()'}\nanalysis: "
           "{last_states: {}}",
       {"--report", "report.json", "--threads", "1"});
  // Without regrouping it would be about a quarter.
  EXPECT_GT(std::stod(json_field("report.json", "/lane_use")), 0.7);
}

TEST_F(GpuTest, FlowsHaveTheSameBitsAsOnTheCpu) {
  Names differing = scan(impacts).differing(scan(impacts, {"--backend", "cpu"}));
  std::erase_if(differing, [](const std::string& name) {
    return name == "lyapunov" || name == "ftle";
  });  // They end with a logarithm.
  EXPECT_EQ(differing, Names{});
}

TEST_F(ProgramTest, MistakesInAFlowAreNamed) {
  write("scan.yaml", lorenz + "orbit: {time: 10}\nanalysis: {lyapunov: {}}");
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"orbit.steps=5", "an ODE's orbit is measured in time"},
           {"orbit.transient=rho", "orbit.transient is 28, but the orbit's time is 10"},
           {"orbit.time=x", "orbit.time changes along the orbit"},
           {"orbit.method=rk4", "orbit has no 'dt'"},
           {"orbit={time: 1, dt: 0.1, rtol: 1e-6}", "rk4 takes fixed steps, so orbit.rtol has no effect"},
           {"orbit.dt=-0.1", "To run backward, make orbit.time negative"},
           {"analysis.period={}", "add one, as in section: {maxima: x}"},
           {"section={zero: x, every: 1}", "a section is one of"},
           {"section={zero: x > 1}", "section.zero is a condition"},
           {"section={zero: floor(x) - 1}", "section.zero uses floor, whose jumps would pass for zeros"},
           {"section={maxima: zz}", "section.maxima cannot be 'zz'; did you mean 'z'?"},
           {"system.events=[{zero: x, set: {rho: 1}}]", "'rho' in system.events[0].set is not a variable"},
           {"system.equations.x=normal()", "the equation for x draws random numbers"},
           {"system.equations.x=atan2(y, x)", "analysis.lyapunov cannot be derived"},
           {"analysis.first_time={when: x == 1}", "write the condition with < or >"}}) {
    const Outcome outcome = dynscan({run() + Names{"--set", setting}});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, message));
  }
}

}  // namespace
}  // namespace dynscan::test
