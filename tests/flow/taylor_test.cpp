// Taylor's method, against exact solutions and against Tsit5 at its tightest.
#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Taylor);

const Names by_tsit5{"--set", "orbit.method=tsit5", "--set", "orbit.rtol=1e-14"};

TEST_P(Taylor, KeepsAKeplerOrbitToItsToleranceInBothDirectionsAndPrecisions) {
  // Each orbit has the period 2 pi.
  const std::string config =
      ode("x: 1 - e, y: 0, u: 0, v: sqrt((1 + e)/(1 - e))", "x: u, y: v, u: -x/r3, v: -y/r3",
          "parameters: {e: 0, s: 1}, define: {r3: (x^2 + y^2)^1.5}") +
      "scan: {s: [1, -1], e: [0, 0.6]}\nanalysis: {last_states: {}}\n";
  const Values start{1, 0, 0, 1, 0.4, 0, 0, 2, 1, 0, 0, 1, 0.4, 0, 0, 2};
  const std::string orbit = "orbit: {time: 20*pi*s, method: taylor, max_steps: 600";
  EXPECT_TRUE(agree(scan(config + orbit + ", rtol: 1e-15}")["last_states"], start, 1e-11));
  EXPECT_TRUE(agree(scan(config + orbit + "}\nprecision: single")["last_states"], start, 1e-2));
}

TEST_P(Taylor, HasTheSeriesOfEveryFunction) {
  std::string state = "x: 0.3, v: 0.1";
  std::string equations = "x: v, v: -(x - 0.4) + 0.02*t";
  int count = 0;
  for (const char* term : {"sqrt(x)", "cbrt(x)", "exp(x)*cos(3*t)", "log(x) + log2(x) + log10(x) + log1p(v)",
                           "sin(x*t) + tan(x)", "asin(v) + acos(x) + atan(v)", "sinh(v)/cosh(x) + tanh(9*v)",
                           "atan2(v, x) + hypot(x, v)", "x^v + 2^x + x^-2", "expm1(v) + exprel(v)",
                           "erf(v) + erfc(x) + lgamma(x)", "v/(1 - exp(-9*v)) + sin(v)/v"}) {
    state += ", q" + std::to_string(count) + ": 0";
    equations += ", q" + std::to_string(count++) + ": '" + term + "'";
  }
  const std::string config =
      ode(state, equations) +
      "orbit: {time: 9, method: taylor, rtol: 1e-13, max_steps: 1e5}\nanalysis: {last_states: {}}";
  EXPECT_TRUE(agree(scan(config, {"--set", "orbit.max_steps=300"})["last_states"],
                    scan(config, by_tsit5)["last_states"], 1e-10));
}

TEST_P(Taylor, MeetsKinksAndRootsThatItsSeriesCannotShow) {
  // x = sin t passes 0.99 for less than half a step, and y = t starts at the zero of a root.
  const Data data = scan(ode("x: 0, v: 1, a: 0, b: 0, y: 0, c: 0, z: 0",
                             "x: v, v: -x, a: 'max(x - 0.99, 0)', b: abs(x), y: 1, c: y^1.5, z: sqrt(z)*x") +
                         "orbit: {time: 4*pi, method: taylor, rtol: 1e-12}\nanalysis: {last_states: {}}");
  const double angle = std::acos(0.99);
  EXPECT_TRUE(agree(
      data["last_states"],
      {0, 1, 4 * (std::sin(angle) - 0.99 * angle), 8, 4 * M_PI, 0.4 * std::pow(4 * M_PI, 2.5), 0}, 1e-9));
}

TEST_P(Taylor, LocatesCrossingsExtremesAndMeansAsFinelyAsItsSteps) {
  const Data data =
      scan(ode("x: 0, v: 1", "x: v, v: -x", "define: {w: exp(x)}, record: [w]") +
           "orbit: {time: 1 + 6*pi, transient: 1, method: taylor, rtol: 1e-15}\nsection: {zero: x - 0.9999}\n"
           "analysis: {statistics: {}, last_states: {count: 2}, first_time: {when: x < -0.5}}");
  const double angle = std::acos(0.9999);
  EXPECT_TRUE(agree(data["last_times"], {4.5 * M_PI - angle, 4.5 * M_PI + angle}, 1e-11));
  EXPECT_TRUE(agree(data["first_time"], {7 * M_PI / 6}, 1e-13));
  EXPECT_TRUE(agree(data["max"], {1, 1, M_E}, 1e-13));
  EXPECT_TRUE(agree(data["min"], {-1, -1, 1 / M_E}, 1e-13));
  EXPECT_TRUE(agree(data["mean"], {0, 0, std::cyl_bessel_i(0.0, 1.0)}, 1e-11));
  EXPECT_TRUE(agree(data["wave_number"], Values(3, 0.5 / M_PI), 1e-13));
}

TEST_P(Taylor, GivesExponentsAtRestOnCyclesAndThroughEvents) {
  const std::string rest =
      "orbit: {time: 60, transient: 20, method: taylor, rtol: 1e-12}\nanalysis: {lyapunov: {}}";
  for (const std::string& system :
       {lorenz + "scan: {rho: [0.5, 10, 350]}\n",
        ode("v: -65, u: -13", "v: 0.04*v^2 + 5*v + 150 - u + sin(t), u: 0.02*(0.2*v - u)",
            "events: [{zero: v - 30, direction: up, set: {v: -65, u: u + 8}}]")}) {
    EXPECT_TRUE(agree(scan(system + rest)["lyapunov"], scan(system + rest, by_tsit5)["lyapunov"], 1e-6));
  }
}

TEST_P(Taylor, TellsAttractorsApartWhateverThePauses) {
  const std::string config =
      ode("x: 0, v: 0", "x: v, v: -x - v*(x^2 + v^2 - 1)*(x^2 + v^2 - 4)*(x^2 + v^2 - 9)/50") +
      "scan: {x: {from: 0.5, to: 3.5, points: 18}}\norbit: {time: 400, method: taylor}\nanalysis: "
      "{attractors: {}}";
  const Data whole = scan(config);
  const Values labels = whole["attractor"];
  for (std::size_t i = 0; i < labels.size(); ++i)
    EXPECT_EQ(labels[i], i < 9 ? labels.front() : labels.back()) << i;
  EXPECT_NE(labels.front(), labels.back());
  EXPECT_EQ(scan(config, {"--batch-points", "5", "--checkpoint-every", "1ms"}).differing(whole), Names{});
}

TEST_F(ProgramTest, TaylorRefusesASystemWithTooManyTerms) {
  std::string sum = "0";
  for (int k = 1; k < 400; ++k) sum += " + sin(" + std::to_string(k) + "*x)";
  write("scan.yaml",
        ode("x: 1", "x: " + sum) + "orbit: {time: 1, method: taylor}\nanalysis: {last_states: {}}");
  const Outcome outcome = dynscan({run()});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_TRUE(contains(outcome.err, "more than 1,000 terms"));
}

}  // namespace
}  // namespace dynscan::test
