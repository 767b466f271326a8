// What is refused of delays, white noise and conserved quantities.
#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

using BadDelaysAndNoise = ProgramTest;

TEST_F(BadDelaysAndNoise, AreRefusedWithTheirCause) {
  const std::string last = "analysis: {last_states: {}}\n";
  const std::string fixed = "orbit: {time: 10, dt: 0.01}\n";
  const std::string delayed = ode("x: 1", "x: '-delay(x, 1)'");
  const std::string noisy = ode("x: 1", "x: w - x", "wiener: [w]");
  const auto map = [](const std::string& equation, const std::string& more = "") {
    return "system: {type: map, state: {x: 1}, equations: {x: '" + equation + "'}" + more +
           "}\norbit: {steps: 100}\n";
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {ode("x: 1", "x: 'delay(x^2, 1)'") + fixed + last, "the delay of a term"},
      {ode("x: 1", "x: 'delay(x, -1)'") + fixed + last, "a delay of -1"},
      {ode("x: 1", "x: 'delay(x, delay(x, 1))'") + fixed + last, "a delay within a delay"},
      {ode("x: 1", "x: 'delay(x, x)'") + fixed + last, "orbit.max_delay"},
      {ode("x: 'delay(x, 1)'", "x: 1") + fixed + last, "an initial value cannot use a delay"},
      {ode("x: 1", "x: 1", "history: {x: 2}") + fixed + last, "no term uses delay"},
      {ode("x: 1", "x: 'delay(x, 1)'", "history: {y: 2}") + fixed + last, "'y'"},
      {ode("x: 1", "x: '-delay(x, 1e6)'") + last + "orbit: {time: 1e7, dt: 0.001}", "history would take 25"},
      {delayed + last + "orbit: {time: -1}", "cannot run backward"},
      {delayed + last + "orbit: {time: 1, method: taylor}", "cannot take delays"},
      {delayed + fixed + "analysis: {ftle: {}}", "not for systems with delays"},
      {ode("x: 1", "x: '-sign(delay(x, 1))'") + fixed + "analysis: {lyapunov: {}}",
       "delays and events or switches"},
      {map("delay(x, 1.5)") + last, "counts steps"},
      {map("delay(x, 90)") + "analysis: {period: {}}", "the last 154 steps"},
      {map("delay(x, 2)") + "analysis: {attractors: {}}", "a map with delays"},
      {map("w", ", wiener: [w]") + last, "normal()"},
      {ode("x: 1", "x: sin(w)", "wiener: [w]") + fixed + last, "not linear"},
      {ode("x: 1", "x: w*v", "wiener: [w, v]") + fixed + last, "not linear"},
      {ode("x: 1", "x: w", "wiener: [w], record: [w]") + fixed + last, "no value at an instant"},
      {noisy + fixed + "analysis: {first_time: {when: w > 1}}", "no value at an instant"},
      {noisy + last + "orbit: {time: 1}", "needs fixed steps"},
      {noisy + last + "orbit: {time: 1, dt: 0.1, method: tsit5}", "cannot take white noise"},
      {noisy + last + fixed + "section: {maxima: x}", "maxima at every scale"},
      {noisy + fixed + "analysis: {attractors: {}}", "no orbit settle"},
      {ode("x: 1", "x: w - sign(x)", "wiener: [w]") + fixed + "analysis: {lyapunov: {}}", "not located"},
      {ode("x: 1", "x: 1") + last + "orbit: {time: 1, calculus: ito}", "system.wiener"},
      {ode("x: 1", "x: 1") + last + "orbit: {time: 1, conserved: 2}", "a term of the variables"},
      {ode("x: 1", "x: 1") + last + "orbit: {time: 1, method: symplectic}", "dt"},
  };
  for (const auto& [config, cause] : cases) {
    write("scan.yaml", config);
    const Outcome outcome = dynscan({run()});
    EXPECT_EQ(outcome.code, 2) << config;
    EXPECT_TRUE(contains(outcome.err.substr(0, outcome.err.find('\n')), cause)) << config;
  }
}

TEST_F(BadDelaysAndNoise, LeaveAUsersOwnDelayItsMeaning) {
  const Data data = scan(ode("x: 0", "x: 'delay(2, 3)'", "define: {'delay(a, b)': a*b}") +
                         "orbit: {time: 1}\nanalysis: {last_states: {}}");
  EXPECT_NEAR(data["last_states"][0], 6, 1e-12);
}

}  // namespace
}  // namespace dynscan::test
