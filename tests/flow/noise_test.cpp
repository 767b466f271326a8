// Stochastic differential equations. Tolerances are about four standard errors.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Noise);

const std::string last_state = "analysis: {last_states: {}}\n";
const std::string geometric =
    ode("x: 1, W: 0", "x: 0.5*x + 0.8*x*w, W: w", "wiener: [w], parameters: {h: 1}");

// Over the rows from `first` on, of a function of each row's values.
template <class F>
double mean_of(const Values& values, std::size_t width, std::size_t first, std::size_t count, F function) {
  double sum = 0;
  for (std::size_t row = first; row < first + count; ++row) sum += function(&values[row * width]);
  return sum / static_cast<double>(count);
}

TEST_P(Noise, IsNormalAndIndependentBetweenStepsAndNoises) {
  constexpr std::size_t count = 100'000;
  // One, two and five noises take their numbers from the random blocks in different ways.
  for (const auto& [names, second] : {std::pair{"a", ""}, {"a, b", "b"}, {"a, b, c, d, e", "e"}}) {
    const Values ends =
        scan(ode("x: 0, y: 0", fmt::format("x: a, y: 0{}{}", *second != 0 ? " + " : "", second),
                 fmt::format("wiener: [{}], parameters: {{T: 1}}", names)) +
             last_state +
             "scan: {T: [0.01, 0.455], r: {realisations: 100000}}\n"
             "orbit: {time: T, dt: 0.01}")["last_states"];
    for (const auto& [first, time] : {std::pair{std::size_t{0}, 0.01}, {count, 0.455}}) {
      const auto mean = [&, first = first, size = std::sqrt(time)](auto function) {
        return mean_of(ends, 2, first, count,
                       [&](const double* row) { return function(row[0] / size, row[1] / size); });
      };
      EXPECT_NEAR(mean([](double x, double) { return x; }), 0, 0.013) << names;
      EXPECT_NEAR(mean([](double x, double) { return x * x; }), 1, 0.018) << names;
      EXPECT_NEAR(mean([](double x, double) { return x * x * x * x; }), 3, 0.13) << names;
      EXPECT_NEAR(mean([](double x, double) { return x > 2.5; }), 0.00621, 0.001) << names;
      if (*second == 0) continue;
      EXPECT_NEAR(mean([](double x, double y) { return x * y; }), 0, 0.013) << names;
      EXPECT_NEAR(mean([](double x, double y) { return x * x * y * y; }), 1, 0.036) << names;
    }
  }
}

// By the stationary variance of an Ornstein-Uhlenbeck process, which is sigma^2/2.
TEST_P(Noise, HasTheStatedWeakOrders) {
  constexpr std::size_t count = 500'000;
  for (const auto& [method, order] : {std::pair{"euler", 1}, {"heun", 2}}) {
    const Values ends = scan(ode("x: 0", "x: 3*w - x", "wiener: [w], parameters: {h: 1}") + last_state +
                             fmt::format("scan: {{h: [0.5, 0.25, 0.0625], r: {{realisations: {}}}}}\n"
                                         "orbit: {{time: 5, dt: h, method: {}}}",
                                         count, method))["last_states"];
    const auto error = [&](std::size_t row) {
      return std::abs(mean_of(ends, 1, row * count, count, [](const double* x) { return *x * *x; }) / 4.5 -
                      1);
    };
    EXPECT_NEAR(std::log2(error(0) / error(1)), order, 0.5) << method;
    EXPECT_LT(error(2), order == 1 ? 0.04 : 0.008) << method;
  }
}

// Geometric Brownian motion is known path by path.
TEST_P(Noise, HasTheStatedStrongOrdersInBothCalculi) {
  constexpr std::size_t count = 2000;
  for (const auto& [scheme, rate, order] : {std::tuple{"method: euler", 0.18, 0.5},
                                            {"method: euler, calculus: stratonovich", 0.5, 0.5},
                                            {"method: heun", 0.18, 1.0},
                                            {"method: rk4, calculus: stratonovich", 0.5, 2.0}}) {
    const Values ends = scan(geometric + last_state + "scan: {h: [1/16, 1/256], r: {realisations: 2000}}\n" +
                             fmt::format("orbit: {{time: 1, dt: h, {}}}", scheme))["last_states"];
    const auto error = [&, rate = rate](std::size_t row) {
      return mean_of(ends, 2, row * count, count,
                     [&](const double* end) { return std::abs(end[0] - std::exp(rate + 0.8 * end[1])); });
    };
    // For this equation, whose drift and noise commute, rk4 does better than in general.
    EXPECT_NEAR(std::log2(error(0) / error(1)) / 4, order, 0.15) << scheme;
  }
}

TEST_P(Noise, GivesEachCalculusItsExponent) {
  for (const auto& [scheme, exponent] :
       {std::pair{"calculus: ito", -0.82}, {"calculus: stratonovich", -0.5}, {"method: euler", -0.82}}) {
    const Values found = scan(ode("x: 1", "x: 0.8*x*w - 0.5*x", "wiener: [w]") +
                              "scan: {r: {realisations: 400}}\nanalysis: {lyapunov: {}}\n" +
                              fmt::format("orbit: {{time: 100, dt: 0.005, {}}}", scheme))["lyapunov"];
    EXPECT_NEAR(std::accumulate(found.begin(), found.end(), 0.0) / 400, exponent, 0.02) << scheme;
  }
}

// The exact means are double integrals of exp(U/D). Looking only at the ends of steps would add 4% here.
TEST_P(Noise, GivesTheMeanTimeOfEscapeFromAWell) {
  const std::string config =
      ode("x: -1", "x: x - x^3 + sqrt(2*D)*w", "wiener: [w], parameters: {D: 1}") +
      "orbit: {time: 2000, dt: 0.04}\nanalysis: {first_time: {when: x > 1, stop: true}}\n";
  const Values times = scan(config + "scan: {D: [0.25, 0.1], r: {realisations: 50000}}")["first_time"];
  const auto itself = [](const double* time) { return *time; };
  EXPECT_NEAR(mean_of(times, 1, 0, 50'000, itself) / 14.278, 1, 0.02);
  EXPECT_NEAR(mean_of(times, 1, 50'000, 50'000, itself) / 66.269, 1, 0.02);

  const Data alone = scan(config + "scan: {D: [0.25], r: {realisations: 300}}");
  const Data with_states =
      scan(config + "scan: {D: [0.25], r: {realisations: 300}}", {"--set", "analysis.last_states={}"});
  EXPECT_EQ(with_states.differing(alone, {"first_time", "status"}), Names{});
}

TEST_P(Noise, FollowsOnePathWhateverCutsItsStepsAndHoweverItIsBatched) {
  const std::string rest = last_state + "scan: {r: {realisations: 70}}\norbit: {time: 30, dt: 0.01}";
  const Data free = scan(ode("x: 1", "x: 2 + w", "wiener: [w]") + rest);
  const std::string wrapped = ode("x: 1", "x: 2 + w", "wiener: [w], periodic: {x: 1.5}") + rest;
  const Data around = scan(wrapped);
  for (std::size_t i = 0; i < 70; ++i)
    EXPECT_NEAR(std::remainder(free["last_states"][i] - around["last_states"][i], 1.5), 0, 1e-10);
  EXPECT_EQ(scan(wrapped, {"--batch-points", "9", "--checkpoint-every", "1ms"}, 2).differing(around),
            Names{});
  EXPECT_NE(scan(wrapped, {"--set", "seed=1"})["last_states"], around["last_states"]);
}

// The stationary variance of x' = w - x(t - tau) is (1 + sin tau) / (2 cos tau).
TEST_P(Noise, AndADelayGiveTheKnownVariance) {
  const Values ends = scan(ode("x: 0", "x: 'w - delay(x, 0.755)'", "wiener: [w]") + last_state +
                           "scan: {r: {realisations: 40000}}\norbit: {time: 15, dt: 0.02}")["last_states"];
  EXPECT_NEAR(mean_of(ends, 1, 0, 40'000, [](const double* x) { return *x * *x; }),
              (1 + std::sin(0.755)) / (2 * std::cos(0.755)), 0.035);
}

TEST_F(GpuTest, DrawsTheSameNoiseAsTheCpu) {
  const std::string config =
      geometric + last_state + "scan: {r: {realisations: 999}}\norbit: {time: 1, dt: 0.01}\nprecision: ";
  for (const std::string precision : {"single", "double"}) {
    const Data on_gpu = scan(config + precision);
    ASSERT_EQ(dynscan({{"run", "scan.yaml", "-o", precision + ".h5", "--backend", "cpu"}}).code, 0);
    EXPECT_EQ(Data(path(precision + ".h5")).differing(on_gpu), Names{});
  }
}

}  // namespace
}  // namespace dynscan::test
