// Terms and derivatives that are finite in truth come out finite and accurate, however they are written.
#include <numbers>

#include "flow/flows.hpp"
#include "trust/slopes.hpp"

namespace dynscan::test {
namespace {

using StableForms = SlopeTest;
INSTANTIATE_TEST_SUITE_P(, StableForms, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return each.param; });

using Long = long double;

Long exprel(Long u) { return u == 0 ? 1 : std::expm1(u) / u; }
Long sinc(Long u) { return u == 0 ? 1 : std::sin(u) / u; }

// At a point, beside it, and on both sides of where the series gives way. All are exact in single precision.
Values around(double point, double unit) {
  Values places{point};
  for (const double distance : {0x1p-17, 0x1p-9, 0x1p-4 - 0x1p-8, 0x1p-4 + 0x1p-8, 0.234375, 0.265625, 1.5})
    places.insert(places.end(), {point - unit * distance, point + unit * distance});
  return places;
}

TEST_P(StableForms, RemovableSingularitiesAsPeopleWriteThem) {
  const std::vector<Sampled> terms{
      {"0.1*(x + 40)/(1 - exp(-(x + 40)/10))", [](Long x) { return 1 / exprel(-(x + 40) / 10); },
       around(-40, 10)},
      {"(0.1 - 0.01*x)/(exp(1 - 0.1*x) - 1)", [](Long x) { return 0.1L / exprel(1 - x / 10); },
       around(10, 10)},
      {"(25 - x)/(10*(exp((25 - x)/10) - 1))", [](Long x) { return 1 / exprel((25 - x) / 10); },
       around(25, 10)},
      {"0.32*(13 - x + vt)/(exp((13 - x + vt)/k) - 1)", [](Long x) { return 1.28L / exprel((-50 - x) / 4); },
       around(-50, 4)},
      {"1/(1 - exp(-k*x))*x + 2", [](Long x) { return 0.25L / exprel(-4 * x) + 2; }, around(0, 0.25)},
      {"(x*2 - x*k*exp(-x/k))/(1 - exp(-x/k))",
       [](Long x) { return 4 * (2 - 4 * std::exp(-x / 4)) / exprel(-x / 4); }, around(0, 4)},
      {"(1 - exp(-k*x))/x", [](Long x) { return 4 * exprel(-4 * x); }, around(0, 0.25)},
      {"x + sin(x)/x", [](Long x) { return x + sinc(x); }, around(0, 1)},
      {"x + (1 - cos(x))/x^2", [](Long x) { return x + sinc(x / 2) * sinc(x / 2) / 2; }, around(0, 1)},
      {"log(1 + x/2)/x", [](Long x) { return x == 0 ? 0.5L : std::log1p(x / 2) / x; }, around(0, 1)},
      {"(sqrt(1 + x/2) - 1)/x", [](Long x) { return 0.5L / (std::sqrt(1 + x / 2) + 1); }, around(0, 1)},
      {"x + (exp(zero*x) - 1)/zero", [](Long x) { return 2 * x; }, {0.5, 3}},
      {"1/tanh(x) - 1/x",
       [](Long x) {
         return std::abs(x) < 0.01 ? x / 3 - x * x * x / 45 + 2 * std::pow(x, 5) / 945
                                   : 1 / std::tanh(x) - 1 / x;
       },
       around(0, 1)},
      {"(1 - x^3)/(1 - x)", [](Long x) { return 1 + x + x * x; }, around(1, 0.5)},
      {"(1 - x^k)/(1 - x)", [](Long x) { return (1 + x) * (1 + x * x); }, around(1, 0.25)},
      {"exprel(x)", exprel, around(0, 1)}};
  for (const auto& [precision, share] : {std::pair{"double", 1e-11}, {"single", 2e-4}}) {
    for_each_row(terms, one_step(terms, precision, "vt: -63, k: 4, zero: 0"),
                 [share = share](const Sampled& sampled, double x, double value, double slope) {
                   const auto exact = static_cast<double>(sampled.exact(x));
                   EXPECT_NEAR(value, exact, share / 10 * std::abs(exact));
                   EXPECT_NEAR(slope / std::abs(slope_by_differences(sampled, x)), 1, share);
                 });
  }
}

TEST_P(StableForms, AwayFromTheSingularityTheWrittenRoundingHolds) {
  // Only the host's exponential could differ, and the second term takes the kernel's own.
  const std::vector<Sampled> terms{{"x/(1 - exp(-x))", {}, {-3, -0.07, 0.07, 0.3, 20}},
                                   {"exp(-x)", {}, {-3, -0.07, 0.07, 0.3, 20}}};
  const Values values = one_step(terms, "double")["last_states"];
  for (std::size_t i = 0; i < 5; ++i) EXPECT_EQ(values[i], terms[0].places[i] / (1 - values[i + 5]));
}

TEST_P(StableForms, SaturatedSigmoidsAndRootsAtZero) {
  const Values far{-1e4, -709.5, -88.5, 88.5, 709.5, 1e4};
  const auto step = [](Long x) { return x > 0 ? 1.0L : 0.0L; };
  const auto ramp = [](Long x) { return std::max(x, 0.0L); };
  const auto level = [](Long) { return 0.0L; };
  // Each has x/2 beside it, so that the slope is known: 0.5, and 1 more on a ramp.
  std::vector<Sampled> terms{
      {"1/(1 + exp(-x))", step, far},
      {"exp(x)/(1 + exp(x))", step, far},
      {"x*exp(x)/(exp(x) + 1)", ramp, far},
      {"log(1 + exp(x))", ramp, far},
      {"x/(1 - exp(-x))", ramp, far},
      {"(exp(x) - exp(-x))/(exp(x) + exp(-x))", [&](Long x) { return 2 * step(x) - 1; }, far},
      {"exp(-exp(-x))", step, far},
      {"1/cosh(x)^2", level, far},
      {"exp(x)/(1 + exp(x))^2", level, far},
      {"x^hill/(3^hill + x^hill)", [](Long x) { return x > 3 ? 1.0L : 0.0L; }, {0, 100, 1e9}},
      {"1/(1 + (3/x)^hill)", level, {0}},
      {"1/(1 + 1/x)", [](Long x) { return x / (x + 1); }, {0}},
      {"x*sqrt(abs(x))", level, {0}},
      {"x*sqrt(x^2 + (2*x)^2)", level, {0}},
      {"abs(x)^1.5", level, {0}},
      {"(x^2 + (2*x)^2)*(x/sqrt(x^2 + (2*x)^2))", level, {0}},
      {"x^3/abs(x)", level, {0}},
      {"sqrt(x)^3", level, {0}},
      {"sqrt(max(x, 0))", level, {-1}},
      {"exp(-1/x^2)", level, {0}}};
  for (Sampled& sampled : terms) sampled.term += " + x/2";
  for (const std::string precision : {"double", "single"}) {
    for_each_row(terms, one_step(terms, precision, "hill: 40"),
                 [](const Sampled& sampled, double x, double value, double slope) {
                   EXPECT_NEAR(value, static_cast<double>(sampled.exact(x)) + x / 2, 1e-6 * std::abs(x));
                   EXPECT_NEAR(slope, slope_by_differences(sampled, x) + 0.5, 1e-5);
                 });
  }
}

TEST_P(StableForms, ASlopeThatIsMerelySmallKeepsItsDigits) {
  const std::vector<Sampled> terms{{"exp(x)/(1 + exp(x))", {}, {50}}, {"x^4/(1 + x^4)", {}, {1e5}}};
  EXPECT_TRUE(agree(one_step(terms, "double")["ftle"], {-50, std::log(4e-25)}, 1e-12));
}

TEST_P(StableForms, SpecialFunctionsAndTheirSlopes) {
  const Values places{-2.5, -0.75, 0.125, 0.75, 3, 12.5};
  const std::vector<Sampled> terms{
      {"expm1(x)", [](Long x) { return std::expm1(x); }, {-2, 0x1p-40, 3}},
      {"log1p(x)", [](Long x) { return std::log1p(x); }, {-0.5, 0x1p-40, 3}},
      {"erf(x)", [](Long x) { return std::erf(x); }, {-1, 0.25, 2}},
      {"erfc(x)", [](Long x) { return std::erfc(x); }, {-1, 0.25, 5}},
      {"lgamma(x)", [](Long x) { return std::log(std::abs(std::tgamma(x))); }, places}};
  for (const auto& [precision, share] : {std::pair{"double", 1e-11}, {"single", 1e-5}}) {
    for_each_row(terms, one_step(terms, precision),
                 [share = share](const Sampled& sampled, double x, double value, double slope) {
                   EXPECT_NEAR(value / static_cast<double>(sampled.exact(x)), 1, share);
                   EXPECT_NEAR(slope / std::abs(slope_by_differences(sampled, x)), 1, share);
                 });
  }
}

TEST_P(StableForms, ASteepSigmoidHasExponents) {
  const Data data = scan(R"(
system: {type: map, state: {y: 0.1}, parameters: {eps: 0.01}, equations: {y: 0.7*y - 1/(1 + exp(-y/eps)) + 0.1}}
scan: {eps: [0.002, 0.001, 0.0005]}
orbit: {steps: 5000, transient: 1000}
analysis: {lyapunov: {}})");
  EXPECT_TRUE(agree(data["lyapunov"], Values(3, std::log(0.7)), 1e-7));
  const Data stiff = scan(
      ode("y: -30", "y: 0.5 - y - 1/(1 + exp(-50*y))") +
      "orbit: {time: 1, method: rosenbrock}\nanalysis: {last_states: {}, lyapunov: {}}\nprecision: single");
  EXPECT_TRUE(agree(stiff["last_states"], {0.5 - 30.5 / std::numbers::e}, 1e-3));
  EXPECT_TRUE(agree(stiff["lyapunov"], {-1}, 1e-4));
}

TEST_P(StableForms, HodgkinHuxleyFromTheZerosOfItsRates) {
  const std::string neuron = R"(
system:
  type: ode
  state: {v: -65, m: 0.05, h: 0.6, q: 0.32}
  equations:
    v: -120*m^3*h*(v - 50) - 36*q^4*(v + 77) - 0.3*(v + 54.387)
    m: 0.1*(v + 40)/(1 - exp(-(v + 40)/10))*(1 - m) - 4*exp(-(v + 65)/18)*m
    h: 0.07*exp(-(v + 65)/20)*(1 - h) - h/(1 + exp(-(v + 35)/10))
    q: 0.01*(v + 55)/(1 - exp(-(v + 55)/10))*(1 - q) - 0.125*exp(-(v + 65)/80)*q
)";
  const Values ends = scan(
      neuron + "scan: {v: {from: -60, to: -35, points: 6}}\norbit: {time: 200}\nanalysis: {last_states: {}}")
      ["last_states"];
  for (std::size_t point = 0; point < 6; ++point) EXPECT_NEAR(ends[4 * point], -64.9964, 1e-4);
  const Data near =
      scan(neuron + "scan: {v: [-54.99999999999999, -55]}\norbit: {time: 2, dt: 0.01}\nanalysis: {ftle: {}}");
  EXPECT_TRUE(agree(near["ftle"], {3.179, 3.179}, 1e-3));
}

TEST_P(StableForms, RosenbrockLeavesAPointWhereTheJacobianIsInfinite) {
  const std::string tank = ode("h: 0", "h: 1 - sqrt(h)") + "scan: {h: [0, 0.01]}\n";
  EXPECT_TRUE(
      agree(scan(tank + "orbit: {time: 50, method: rosenbrock}\nanalysis: {last_states: {}}")["last_states"],
            {1, 1}, 1e-8));
  // The derivative at the start is infinite, and lies within the transient.
  for (const std::string method : {"method: rosenbrock, dt: 0.01", "method: tsit5", "dt: 0.01"}) {
    const Data data =
        scan(ode("h: 0, y: 1", "h: 1 - sqrt(h), y: -2*y") + "orbit: {time: 100, transient: 60, " + method +
             "}\nanalysis: {last_states: {}, lyapunov: {}}");
    EXPECT_NEAR(data["last_states"][0], 1, 1e-7) << method;
    EXPECT_TRUE(agree(data["lyapunov"], {-0.5, -2}, 1e-6)) << method;
  }
}

TEST_P(StableForms, DragIsDifferentiableAtRest) {
  const Data data =
      scan(ode("u: 0, w: 0", "u: -speed*u, w: -9.81 - speed*w", "define: {speed: sqrt(u^2 + w^2)}") +
           "orbit: {time: 5, method: rosenbrock}\nanalysis: {last_states: {}, ftle: {}}");
  const double terminal = std::sqrt(9.81);
  EXPECT_TRUE(agree(data["last_states"], {0, -terminal * std::tanh(5 * terminal)}, 1e-7));
  EXPECT_TRUE(agree(data["ftle"], {-std::log(std::cosh(5 * terminal)) / 5}, 1e-6));
}

}  // namespace
}  // namespace dynscan::test
