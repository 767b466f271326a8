// When orbits fail, the summary names the true cause and a point, and its advice works.
#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

class Causes : public BackendTest {
 protected:
  // What a run says, after checking the statuses that it wrote.
  std::string summary(const std::string& yaml, const Values& statuses, const Names& options = {},
                      int ranks = 1) {
    write("scan.yaml", yaml + "\nanalysis: {last_states: {}}");
    const Outcome outcome = dynscan({run() + Names{"--overwrite"} + options, ranks});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(Data(path("scan.h5"))["status"], statuses) << outcome.err;
    return outcome.err;
  }
};
INSTANTIATE_TEST_SUITE_P(, Causes, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return each.param; });

TEST_P(Causes, ATankThatRunsDry) {
  const std::string tank = ode("h: 225", "h: -6.64e-4*sqrt(h)") + "scan: {h: [900, 225]}\n";
  for (const auto& [orbit, status] :
       {std::pair{"orbit: {time: 60000}", 3.0}, {"orbit: {time: 60000, dt: 1}", 2.0}}) {
    const std::string said = summary(tank + orbit, {1, status});
    EXPECT_TRUE(contains(
        said, "at h = 225: at t = 45180.7, sqrt(h) in the equation for h is a root of a negative number"));
    EXPECT_TRUE(contains(said, "max(h, 0)"));
    EXPECT_EQ(occurrences(said, "rosenbrock"), 0U);
    summary(tank + orbit, {1, 1}, {"--set", "system.equations.h=-6.64e-4*sqrt(max(h, 0))"});
  }
}

TEST_P(Causes, AStartOffTheEnergySurface) {
  const std::string said = summary(ode("x: 0, p: sqrt(2*E - x^2)", "x: p, p: -x", "parameters: {E: 0.5}") +
                                       "scan: {x: [0, 0.5, 2, 3]}\norbit: {time: 1}",
                                   {1, 1, 2, 2}, {"--batch-points", "1"}, 2);
  const std::string cause =
      "2 orbits diverged (status 2), the first at x = 2: the orbit has no start: sqrt(2*E - x^2) in the "
      "initial value of p";
  EXPECT_TRUE(contains(said, cause));
  EXPECT_TRUE(contains(info("scan.h5", "/warnings/0"), cause));
}

TEST_P(Causes, AStateThatOnlyPassedTheBound) {
  const std::string stars = ode("m: 1", "m: m*(1 - m/1e18)") + "scan: {m: [1, 1e18]}\norbit: {time: 100}";
  const std::string said = summary(stars, {2, 2});
  EXPECT_TRUE(
      contains(said, "is beyond orbit.bound = 1e+10. If states of that size are meant, raise orbit.bound"));
  summary(stars, {1, 1}, {"--set", "orbit.bound=1e20"});
}

TEST_P(Causes, AStateThatRunsAway) {
  const std::string said = summary(ode("x: 1", "x: x^2") + "orbit: {time: 2}", {2});
  EXPECT_TRUE(contains(said, "at t = 1, x = "));
  EXPECT_TRUE(contains(said, "it grows without limit"));
  EXPECT_EQ(occurrences(said, "raise"), 0U);
}

TEST_P(Causes, AMapThatLeavesTheRangeOfALogarithm) {
  const std::string said = summary(R"(
system: {type: map, state: {x: 9000.5, y: 0}, parameters: {a: 1}, equations: {x: x - a, y: log(x)}}
scan: {a: [1, 0, -1e9]}
orbit: {steps: 20000})",
                                   {2, 1, 2});
  EXPECT_TRUE(contains(said,
                       "the first at a = 1: at step 9001, log(x) in the equation for y is the logarithm of a "
                       "number that is not positive, as x = -0.5"));
  EXPECT_TRUE(contains(said, "the last at a = -1000000000: at step 10, x = 1e+10 is beyond orbit.bound"));
}

TEST_P(Causes, AStiffModel) {
  const std::string stiff = ode("x: 1", "x: -1e5*(x - cos(t))");
  EXPECT_TRUE(
      contains(summary(stiff + "orbit: {time: 10, dt: 0.01}", {2}), "steps of orbit.dt = 0.01 are too long"));
  const std::string limited = stiff + "orbit: {time: 10, max_steps: 2e4}";
  EXPECT_TRUE(contains(summary(limited, {3}), "as the model is stiff. Use orbit.method: rosenbrock"));
  summary(limited, {1}, {"--set", "orbit.method=rosenbrock"});
}

TEST_P(Causes, AnOrbitThatIsMerelyLong) {
  const std::string said = summary(lorenz + "orbit: {time: 1000, max_steps: 1e4}", {3});
  EXPECT_TRUE(contains(said, "orbit.max_steps = 10,000 ran out"));
  EXPECT_TRUE(contains(said, "Raise it"));
  EXPECT_EQ(occurrences(said, "stiff"), 0U);
}

TEST_P(Causes, APoleAndASlide) {
  EXPECT_TRUE(contains(summary(ode("x: 1", "x: -1/x") + "orbit: {time: 1}", {3}),
                       "at t = 0.5, the solution is singular"));
  const std::string slide = ode("x: 1", "x: 0.5 - sign(x)") + "orbit: {time: 5}";
  EXPECT_TRUE(
      contains(summary(slide, {3}), "slides along, or chatters at, an event or a switch soon after t = 2"));
  summary(slide, {1}, {"--set", "system.equations.x=0.5 - tanh(x/0.001)"});
}

TEST_P(Causes, ASpikeWhoseResetComesTooLate) {
  const auto neuron = [](const std::string& threshold) {
    return ode("v: -65", "v: (2*exp((v + 50)/2) - v - 40)/10",
               "events: [{zero: v - " + threshold + ", direction: up, set: {v: -65}}]") +
           "orbit: {time: 100}";
  };
  const std::string said = summary(neuron("30"), {3});
  EXPECT_TRUE(contains(said, "the solution is singular: v = "));
  EXPECT_TRUE(contains(said, "reset the state by an event well before v = "));
  summary(neuron("-20"), {1});
}

TEST_P(Causes, AFieldThatRunsDry) {
  const std::string said = summary(
      "system: {type: pde, domain: {x: {from: 0, to: 1, sites: 32}}, parameters: {k: 1}, state: {u: 1}, "
      "equations: {u: 0.001*u_xx - k*sqrt(u)}}\nscan: {k: [0, 1]}\norbit: {time: 5, dt: 0.001}",
      {1, 2});
  EXPECT_TRUE(contains(said, "warning: 1 orbit diverged (status 2) at k = 1"));
  EXPECT_TRUE(contains(said, "sqrt(u) may have left its range"));
}

TEST_P(Causes, ADerivativeThatIsInfinite) {
  const std::string said = summary(
      "system: {type: map, state: {x: 3}, equations: {x: floor(x) - 1 + 1e-300*cbrt(x - 1)}}\norbit: {steps: "
      "10}",
      {3}, {"--set", "analysis={lyapunov: {}}"});
  EXPECT_TRUE(contains(
      said, "at step 2, cbrt(x - 1) in the equation for x has no finite derivative where x - 1 = 0"));
}

TEST_P(Causes, APointLateInACarriedSweep) {
  const std::string said = summary(ode("h: 1", "h: q - sqrt(h)", "parameters: {q: 1}") +
                                       "scan: {q: {values: [1, 2, -1, 1], carry: true}}\norbit: {time: 100}",
                                   {1, 1, 3, 1});
  // From h = 4, the tank is empty after 4 - 2 ln 3.
  EXPECT_TRUE(contains(said, "at q = -1: at t = 1.80278, sqrt(h)"));
}

}  // namespace
}  // namespace dynscan::test
