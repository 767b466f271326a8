// The expression language, as kernels evaluate and differentiate it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/scope.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

struct Case {
  std::string text;
  double (*value)(double x);
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CASE(text, value)                          \
  Case {                                           \
    text, [](double x) -> double { return value; } \
  }

const std::vector<Case> cases{
    CASE("abs(x - 0.5)", std::abs(x - 0.5)),
    CASE("sign(x - 0.5) + floor(-3*x) + ceil(3*x) + round(-7*x)",
         (x > 0.5 ? 1 : -1) + std::floor(-3 * x) + std::ceil(3 * x) + std::round(-7 * x)),
    CASE("mod(-5*x, 1 + x) + mod(x, -0.25)", (1 + x - std::fmod(5 * x, 1 + x)) + std::fmod(x, 0.25) - 0.25),
    CASE("min(x, 0.5, 1 - x) + max(x^2, 0.3)", std::min({x, 0.5, 1 - x}) + std::max(x * x, 0.3)),
    CASE("sqrt(x) + cbrt(-x)", std::sqrt(x) - std::cbrt(x)),
    CASE("exp(x)*log(x)", std::exp(x) * std::log(x)),
    CASE("log2(x)/log10(x + 1)", std::log2(x) / std::log10(x + 1)),
    CASE("sin(x) + 2*cos(x) + 3*tan(x)", std::sin(x) + 2 * std::cos(x) + 3 * std::tan(x)),
    CASE("asin(x) + 2*acos(x) + 3*atan(x)", std::asin(x) + 2 * std::acos(x) + 3 * std::atan(x)),
    CASE("sinh(x) + 2*cosh(x) + 3*tanh(x)", std::sinh(x) + 2 * std::cosh(x) + 3 * std::tanh(x)),
    CASE("atan2(x^2, x - 2) + hypot(x, 1 - x)", std::atan2(x* x, x - 2) + std::hypot(x, 1 - x)),
    CASE("pow(x, 2.5) + 2^x + x**x + x^-3 + x^0.5",
         std::pow(x, 2.5) + std::pow(2, x) + std::pow(x, x) + 1 / (x * x * x) + std::sqrt(x)),
    CASE("-x^2 + 2^x^2 - 1/2*x - -x", -(x* x) + std::pow(2, x* x) + 0.5 * x),
    CASE("x < 0.4 ? x : x >= 0.6 ? 2*x : -x", x < 0.4    ? x
                                              : x >= 0.6 ? 2 * x
                                                         : -x),
    CASE("(x > 0.2 and not x > 0.7) + 2*(x <= 0.3 || !(x != 2)) + 4*(x && 0)",
         (x > 0.2 && x <= 0.7) + 2 * (x <= 0.3)),
    CASE("f(x, f(1, x)) + lambda*α + int + y0 + gamma + pi", x*(x + 2) * (x + 2) + 2 * 3 + 6 * x + 4 + 5 + 6),
};

// One step of a map in which the parameter k picks the case. The steep slope makes the exponent show the
// derivative's sign.
std::string config_of_cases() {
  std::string equation = "0";
  Names numbers;
  for (std::size_t k = cases.size(); k-- > 0;) {
    equation = fmt::format("if(k == {}, {}, {})", k, cases[k].text, equation);
    numbers.insert(numbers.begin(), std::to_string(k));
  }
  return fmt::format(R"yaml(
system:
  type: map
  state: {{x: 0}}
  parameters: {{k: 0, lambda: 2, α: lambda + 1, y0: 4, gamma: 5, pi: 6}}
  define: {{int: α*lambda*x, "f(u, x)": "if(u == 1, x + 2, u*x^2)"}}
  equations:
    x: "8192*x + ({})"
scan: {{k: [{}], x: [0.17, 0.33, 0.58, 0.91]}}
orbit: {{steps: 1}}
analysis: {{last_states: {{}}, lyapunov: {{}}}})yaml",
                     equation, join(numbers));
}

void check_cases(const Data& data, double value_tolerance, double slope_tolerance) {
  std::size_t i = 0;
  for (const Case& each : cases) {
    for (const double x : data["x"]) {
      const double slope = (each.value(x + 1e-6) - each.value(x - 1e-6)) / 2e-6;
      EXPECT_NEAR(data["last_states"][i] - 8192 * x, each.value(x), value_tolerance)
          << each.text << " at " << x;
      EXPECT_NEAR(std::exp(data["lyapunov"][i]) - 8192, slope, slope_tolerance) << each.text << " at " << x;
      ++i;
    }
  }
}

DYNSCAN_ON_BOTH_BACKENDS(Language);

TEST_P(Language, ValuesAndDerivatives) {
  check_cases(scan(config_of_cases()), 1e-11, 1e-5);
  check_cases(scan(config_of_cases(), {"--set", "precision=single"}), 2e-3, 2e-2);
}

TEST_P(Language, SinesOfLargeAnglesAreAccurateInSinglePrecision) {
  const Data data = scan(R"yaml(
system: {type: map, state: {s: 0, c: 0}, parameters: {a: 0}, equations: {s: sin(a), c: cos(a)}}
scan: {a: [0.5, -3, 105614, 105615, -105616, 2^30, -2^100]}
orbit: {steps: 1}
analysis: {last_states: {}}
precision: single)yaml");
  std::size_t i = 0;
  for (const double angle : data["a"]) {
    EXPECT_NEAR(data["last_states"][i++], std::sin(angle), 2e-7) << angle;
    EXPECT_NEAR(data["last_states"][i++], std::cos(angle), 2e-7) << angle;
  }
}

TEST_F(ProgramTest, ValuesAndDerivativesOnLesserProcessors) {
  const Data best = scan(config_of_cases());
  EXPECT_EQ(scan(config_of_cases(), {}, 1, {"DYNSCAN_CPU_TARGET=avx2"}).differing(best), Names{});
  check_cases(scan(config_of_cases(), {}, 1, {"DYNSCAN_CPU_TARGET=baseline"}), 1e-11, 1e-5);
}

TEST_P(Language, KinksHaveOneSidedSlopesAndRemaindersStayInRange) {
  const Data data = scan(R"(
system:
  type: map
  state: {x: 0, y: -1e-30, z: 0.5}
  equations:
    x: 2*abs(x) + min(x, x*1) + hypot(x, 0)
    y: mod(y, 1)/2
    z: round(z) + round(-5*z) + round(z - 2^-54) + z/8
orbit: {steps: 1}
analysis: {last_states: {}, lyapunov: {}})");
  EXPECT_EQ(data["last_states"], (Values{0, 0, 1 - 3 + 0 + 0.0625}));
  EXPECT_NEAR(data["lyapunov"][0] + data["lyapunov"][1] + data["lyapunov"][2], std::log(4 * 0.5 / 8), 1e-12);
}

TEST_P(Language, StepIndexAndDerivedValues) {
  const Data data = scan(R"(
system:
  type: map
  state: {x: c/2, y: 0}
  parameters: {s: 0, c: 10*s}
  equations: {x: x + n, y: t + c}
scan: {s: [1, 2]}
orbit: {steps: 5000}
analysis: {last_states: {}})");
  EXPECT_EQ(data["last_states"], (Values{5 + 4999 * 2500, 4999 + 10, 10 + 4999 * 2500, 4999 + 20}));
}

TEST_P(Language, CouplingKeepsItsSymmetry) {
  const Data data = scan(R"(
system:
  type: map
  state: {x: 0.3, y: 0.3}
  parameters: {e: 0.01}
  define: {f(v): 3.99*v*(1 - v)}
  equations: {x: (1 - e)*f(x) + e*f(y), y: e*f(x) + (1 - e)*f(y)}
orbit: {steps: 10000}
analysis: {last_states: {}})");
  EXPECT_EQ(data["last_states"][0], data["last_states"][1]);
}

TEST_P(Language, RandomDrawsHaveTheirMomentsAndFollowTheSeed) {
  const std::string config = R"(
system:
  type: map
  state: {u: uniform(), g: 0, d: 0, p: 0}
  parameters: {k: 0, own: uniform()}
  define: {draw: uniform(), uu: u^2, gg: g^2, dd: d^2}
  record: [uu, gg, dd]
  equations: {u: draw, g: normal(), d: uniform() - uniform() + draw - draw, p: own}
scan: {k: [0, 1]}
orbit: {steps: 200000}
analysis: {statistics: [mean, min, max]})";
  const Data data = scan(config);
  const Values& mean = data["mean"];
  EXPECT_TRUE(
      agree({mean.begin(), mean.begin() + 7}, {0.5, 0, 0, data["min"][3], 1.0 / 3, 1, 1.0 / 6}, 0.01));
  EXPECT_GE(data["min"][0], 0);
  EXPECT_LT(data["max"][0], 1);
  EXPECT_EQ(data["min"][3], data["max"][3]);
  EXPECT_NE(mean[0], mean[7]);
  EXPECT_NE(mean[3], mean[10]);
  EXPECT_EQ(scan(config, {"--batch-points", "1"}).differing(data), Names{});
  EXPECT_NE(scan(config, {"--set", "seed=1"})["mean"][0], mean[0]);
}

TEST(Constants, FollowThePrecedenceOfMathematics) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"8/3", 8.0 / 3},
                                                                               {"1/2", 0.5},
                                                                               {"-2^2", -4},
                                                                               {"2^3^2", 512},
                                                                               {"2**-1", 0.5},
                                                                               {"1e5", 1e5},
                                                                               {"2*pi", 2 * M_PI},
                                                                               {"10 - 3 - 2", 5},
                                                                               {"mod(-1, 3)", 2},
                                                                               {"mod(1, -3)", -2},
                                                                               {"1 < 2 ? .5 : 5.", 0.5},
                                                                               {"not 1 > 2", 1},
                                                                               {"−3 × 2", -6}}) {
    EXPECT_EQ(constant_value({text, {}}, "a test"), value) << text;
  }
}

}  // namespace
}  // namespace dynscan::test
