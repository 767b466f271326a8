// Boundary conditions against closed forms.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "field/columns.hpp"

namespace dynscan::test {
namespace {

using std::numbers::pi;

DYNSCAN_ON_BOTH_BACKENDS(Boundaries);

// Each variable has other conditions for the same solution. The slope of the held `a` also drives `e`.
TEST_P(Boundaries, AreOfSecondOrderInSpace) {
  const auto errors = [&](int sites) {
    const Data data = scan(fmt::format(R"yaml(
system:
  type: pde
  domain: {{x: {{from: 0.25, to: 1.25, sites: {}}}}}
  define: {{s: exp(-t)*sin(x), k: exp(-t)*cos(x)}}
  boundary:
    low: {{fixed: {{a: s}}, derivative: {{b: -k, c: -k + 2*(s - c), d: -k + s^4 - d^4, e: -k}}}}
    high: {{fixed: {{a: s, b: s}}, derivative: {{c: k + s - c, d: k + c - d, e: k}}}}
  state: {{a: s, b: s, c: s, d: s, e: s}}
  equations: {{a: div(grad(a)), b: b_xx, c: c_xx + c_x - k, d: div(grad(d)), e: div(2*grad(e) - grad(a))}}
orbit: {{start: 0.5, time: 0.5, dt: 1e-4}}
analysis: {{last_states: {{}}}})yaml",
                                       sites));
    Values found;
    for (std::size_t variable = 0; variable < 5; ++variable) {
      Values gaps = column(data["last_states"], variable, 5);
      for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] -= std::exp(-1) * std::sin(data["x"][i]);
      found.push_back(largest_size(gaps));
    }
    return found;
  };
  const Values coarse = errors(21), fine = errors(41);
  for (std::size_t variable = 0; variable < 5; ++variable) {
    EXPECT_LT(fine[variable], 1e-4) << variable;
    EXPECT_NEAR(std::log2(coarse[variable] / fine[variable]), 2, 0.2) << variable;
  }
}

// The differences are exact for (1 + x) sin(3t), so only the steps' error is left.
TEST_P(Boundaries, ThatChangeInTimeKeepTheFourthOrderOfTheSteps) {
  const Data data = scan(R"yaml(
system:
  type: pde
  parameters: {h: 0.1}
  domain: {x: {to: 8, sites: 9}}
  boundary: {low: {fixed: sin(3*t)}, high: {derivative: sin(3*t)}}
  state: {u: 0}
  equations: {u: u_xx + 3*(1 + x)*cos(3*t)}
scan: {h: [0.02, 0.01, 0.03]}
orbit: {time: 2, dt: h}
analysis: {last_states: {}})yaml");
  Values errors;
  for (std::size_t point = 0; point < 3; ++point) {
    Values gaps = row(data["last_states"], point, 3);
    for (std::size_t i = 0; i < 9; ++i) gaps[i] -= (1 + data["x"][i]) * std::sin(6);
    EXPECT_NEAR(gaps[0], 0, 1e-15);
    errors.push_back(largest_size(gaps));
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 4, 0.15);
  EXPECT_LT(errors[2], 6 * errors[0]);  // Its last step is shorter.
}

TEST_P(Boundaries, LetInExactlyTheirFlux) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 2, sites: 41}}
  boundary: {low: {derivative: 3*t^2}, high: {derivative: -0.25}}
  state: {u: 0, v: 0}
  equations: {u: 0.5*u_xx, v: div((1 + x)*grad(v))/4}
orbit: {time: 1, dt: 0.001}
analysis: {last_states: {}})yaml");
  for (const auto& [variable, expected] : {std::pair{0, 0.5 * 0.75}, std::pair{1, (1 - 3 * 0.25) / 4}}) {
    const Values values = column(data["last_states"], variable, 2);
    double sum = -(values.front() + values.back()) / 2;
    for (const double value : values) sum += value;
    EXPECT_NEAR(sum * 0.05, expected, 1e-13);
  }
}

// The steady state is u = x, about which the high end has u' = -3u, so the wavenumbers solve tan k = -k/3.
TEST_P(Boundaries, OfRobinsKindGiveTheExponentsOfTheirLinearisation) {
  for (const std::string rate : {"u_xx", "div(grad(u))"}) {
    const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 1, sites: 41}}
  boundary: {low: {fixed: 0}, high: {derivative: 2 - u^3}}
  state: {u: 0}
  equations: {u: 0}
orbit: {time: 4, transient: 3, dt: 2e-4}
analysis: {lyapunov: {exponents: 2}, last_states: {}})yaml",
                           {"--set", "system.equations.u=" + rate});
    EXPECT_TRUE(agree(data["last_states"], data["x"], 1e-8));
    EXPECT_NEAR(data["lyapunov"][0], -std::pow(2.455644, 2), 0.005) << rate;
    EXPECT_NEAR(data["lyapunov"][1], -std::pow(5.232938, 2), 0.05) << rate;
  }
}

// The whole spectrum has one exponent for each value that is not held, and they add up to the trace.
TEST_P(Boundaries, HoldEachVariableOnItsOwn) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 4, sites: 5}}
  boundary: {low: {fixed: {u: 1}, derivative: {v: 0}}, high: {derivative: {u: -u/2, v: 1}}}
  state: {u: 0, v: 0}
  equations: {u: div(grad(u)), v: div(grad(v)) + u}
orbit: {time: 10, dt: 0.005}
analysis: {lyapunov: {exponents: 9}})yaml");
  double sum = 0;
  for (const double exponent : data["lyapunov"]) sum += exponent;
  EXPECT_NEAR(sum, -2 * 9 - 1, 1e-6);
  EXPECT_TRUE(
      contains(dynscan({{"check", "scan.yaml", "--set", "analysis.lyapunov.exponents=10"}}).err, "9"));
}

TEST_P(Boundaries, MakeWallsForAWaveOfTwoFirstOrderEquations) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: pi, sites: 41}}
  boundary: {fixed: {v: 0}, derivative: {h: 0}}
  state: {h: cos(x), v: 0}
  equations: {h: -v_x, v: -h_x}
orbit: {time: 2, dt: 0.01}
analysis: {last_states: {}})yaml");
  Values expected;
  for (const double x : data["x"])
    expected.insert(expected.end(), {std::cos(x) * std::cos(2), std::sin(x) * std::sin(2)});
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-5));
}

// A product of sines is its own continuation past held edges, so it has the differences of a periodic field.
TEST_P(Boundaries, ContinueAFieldPastACornerOfHeldEdges) {
  const std::string config = R"yaml(
system:
  type: pde
  domain: {x: {to: pi, sites: 9}, y: {to: pi, sites: 9}}
  boundary: {fixed: 1}
  state: {u: 1 + sin(x)*sin(y)}
  define: {twist: u_xy, plate: u_xxyy}
  equations: {u: 0}
  record: [twist, plate]
orbit: {time: 1, dt: 1}
analysis: {last_states: {}})yaml";
  const double h = pi / 8;
  const double first = (8 * std::sin(h) - std::sin(2 * h)) / (6 * h);
  const double second = (30 - 32 * std::cos(h) + 2 * std::cos(2 * h)) / (12 * h * h);
  const Data data = scan(config);
  Values expected;
  for (const double x : data["x"]) {
    for (const double y : data["y"]) {
      const double mode = std::sin(x) * std::sin(y);
      expected.insert(expected.end(),
                      {1 + mode, first * first * std::cos(x) * std::cos(y), second * second * mode});
    }
  }
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-11));
}

// A bilinear field has no error, so each difference shows whether the values beyond ends and corners are
// right.
TEST_P(Boundaries, ServeRecordedTermsMeansAndConditions) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {from: 1, to: 2, sites: 6}, y: {from: 1, to: 3, sites: 7}}
  boundary: [{low: {derivative: -u/x}, high: {fixed: x*y}}, {low: {fixed: x*y}, high: {derivative: x*mean(u)/3}}]
  state: {u: x*y}
  define: {twist: u_xy, slope: mean(u_x)}
  equations: {u: 0}
  record: [twist, slope]
orbit: {time: 1, dt: 1}
analysis: {last_states: {}, first_time: {when: abs(u_x - y) + abs(mean(u_y) - 1.5) > 1e-9}})yaml");
  EXPECT_TRUE(agree(column(data["last_states"], 1, 3), Values(42, 1), 1e-12));
  EXPECT_TRUE(agree(column(data["last_states"], 2, 3), Values(42, 2), 1e-12));
  EXPECT_TRUE(std::isnan(data["first_time"][0]));
}

TEST_P(Boundaries, AndMeansHaveTheirLimitsAtRemovableSingularities) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 1, sites: 6}}
  boundary: {low: {fixed: "sin(t - 0.5)/(t - 0.5) - 1"}, high: {derivative: "u/(1 - exp(-u)) - 1"}}
  state: {u: 0}
  define: {slope: u_x, level: mean(u/(1 - exp(-u)))}
  equations: {u: 0}
  record: [slope, level]
orbit: {time: 0.5, dt: 0.25}
analysis: {last_states: {}})yaml");
  EXPECT_TRUE(agree(column(data["last_states"], 1, 3), Values(6, 0), 1e-14));
  EXPECT_TRUE(agree(column(data["last_states"], 2, 3), Values(6, 1), 1e-14));
}

TEST_P(Boundaries, TakeEachPointsValueInACarriedSweep) {
  const Data data = scan(R"yaml(
system: {type: pde, parameters: {b: 1}, domain: {x: {to: 1, sites: 6}}, boundary: {fixed: b}, state: {u: 0}, equations: {u: u_xx}}
scan: {b: {from: 1, to: 3, points: 3, carry: true}}
orbit: {time: 4, dt: 0.01}
analysis: {statistics: {transient: 3}})yaml");
  EXPECT_TRUE(agree(data["mean"], {1, 2, 3}, 1e-10));
}

TEST_P(Boundaries, OfALatticeMirrorATermOfTheIndexToo) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [2, 3]
  boundary: reflect
  state: {a: 1, b: 1}
  define: {f: (10*i + j)*a}
  equations: {a: "f[-1,2]", b: laplace(f)}
orbit: {steps: 1}
analysis: {last_states: {}})yaml");
  EXPECT_EQ(column(data["last_states"], 0, 2), (Values{2, 2, 1, 2, 2, 1}));
  EXPECT_EQ(column(data["last_states"], 1, 2), (Values{11, 10, 9, -9, -10, -11}));
}

}  // namespace
}  // namespace dynscan::test
