// Values that are exact, or were computed independently in double precision.
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

constexpr double minus_infinity = -INFINITY;

DYNSCAN_ON_BOTH_BACKENDS(KnownMaps);

TEST_P(KnownMaps, LogisticPeriods) {
  const Data data =
      scan(logistic +
           "scan: {r: [2.8, 3.2, 3.5, 3.55, 3.83, 3.9, 4.5]}\norbit: {steps: 20000}\nanalysis: {period: {}}");
  EXPECT_EQ(data["period"], (Values{1, 2, 4, 8, 3, 0, -1}));
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 1, 1, 1, 2}));
}

TEST_P(KnownMaps, APeriodEqualToMaxIsFoundAndALongerOneIsNot) {
  const std::string config =
      logistic + "scan: {r: [3.5]}\norbit: {steps: 1000}\nanalysis: {period: {max: 4}}";
  EXPECT_EQ(scan(config)["period"], Values{4});
  EXPECT_EQ(scan(config, {"--set", "analysis.period.max=3"})["period"], Values{0});
}

TEST_P(KnownMaps, SlowConvergenceLooksLikePeriodTwoWithoutRefinement) {
  EXPECT_EQ(scan(logistic +
                 "scan: {r: [2.9993]}\norbit: {steps: 20000}\nanalysis: {period: {refine: false}}")["period"],
            Values{2});
}

TEST_P(KnownMaps, LogisticExponents) {
  write("points.csv", "r,x\n3.9,0.5\n4,0.3\n2,0.5\n4.5,0.5\n");
  const Data data = scan(
      logistic +
      "scan: {point: {file: points.csv}}\norbit: {steps: 2e6, transient: 1000}\nanalysis: {lyapunov: {}}");
  EXPECT_TRUE(agree(data["lyapunov"], {0.494, std::numbers::ln2, minus_infinity, NAN}, 0.003));
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 2}));
}

TEST_P(KnownMaps, AVectorThatCollapsesInTheTransientIsReseeded) {
  // At the critical point the whole Jacobian is zero.
  const Data data = scan(R"(
system: {type: map, state: {x: 0.5, y: 0, z: 0, w: 0}, equations: {x: 3.9*x*(1 - x), y: y*(x - 0.5), z: 0, w: z*(x - 0.5)}}
orbit: {steps: 1e6, transient: 1000}
analysis: {lyapunov: {exponents: 1}})");
  EXPECT_TRUE(agree(data["lyapunov"], {0.494}, 0.004));
}

TEST_P(KnownMaps, LogisticDensityIsTheArcsineLaw) {
  const Data data =
      scan(logistic + "orbit: {steps: 2e6}\nanalysis: {density: {grid: {x: {from: 0, to: 1, bins: 20}}}}",
           {"--set", "system.state.x=0.3"});
  const auto share_below = [](double x) { return 2 / std::numbers::pi * std::asin(std::sqrt(x)); };
  Values expected;
  for (int i = 0; i < 20; ++i)
    expected.push_back(2e6 * (share_below((i + 1) / 20.0) - share_below(i / 20.0)));
  EXPECT_TRUE(agree(data["density"], expected, 3000));
  EXPECT_EQ(std::accumulate(data["density"].begin(), data["density"].end(), data["density_outside"][0]), 2e6);
}

TEST_P(KnownMaps, TentExponentsAndBands) {
  const std::string config = tent + "scan: {a: [1.5, 1.3, 1.15]}\norbit: {steps: 300000, transient: 1000}\n";
  const Data fixed =
      scan(config + "analysis: {lyapunov: {}, bandcount: {grid: {x: {from: 0, to: 1, bins: 4096}}}}");
  EXPECT_TRUE(agree(fixed["lyapunov"], {std::log(1.5), std::log(1.3), std::log(1.15)}, 1e-12));
  EXPECT_EQ(fixed["bandcount"], (Values{1, 2, 4}));
  EXPECT_EQ(scan(config + "analysis: {bandcount: {}}")["bandcount"], (Values{1, 2, 4}));
}

TEST_P(KnownMaps, RoundingLandsTheFullTentOnZeroAtStep49) {
  const Values states =
      scan(tent + "scan: {a: [2]}\norbit: {steps: 50}\nanalysis: {last_states: {count: 3}}")["last_states"];
  EXPECT_EQ(states, (Values{1, 0, 0}));
}

TEST_P(KnownMaps, HenonSpectrum) {
  const Values exponents =
      scan(henon +
           "scan: {b: [0.3, 0]}\norbit: {steps: 4e6, transient: 1000}\nanalysis: {lyapunov: {}}")["lyapunov"];
  EXPECT_NEAR(exponents[0], 0.4192, 0.001);
  EXPECT_NEAR(exponents[0] + exponents[1], std::log(0.3), 1e-12);
  EXPECT_TRUE(std::isfinite(exponents[2]));
  EXPECT_EQ(exponents[3], minus_infinity);
}

TEST_P(KnownMaps, TangentVectorsAlignDuringTheTransient) {
  const Data data = scan(R"(
system: {type: map, state: {x: 0, y: 0}, equations: {x: 0.5*x + 100*y, y: 0.9*y}}
orbit: {steps: 210, transient: 200}
analysis: {lyapunov: {}})");
  EXPECT_TRUE(agree(data["lyapunov"], {std::log(0.9), std::log(0.5)}, 1e-12));
}

TEST_P(KnownMaps, StartVectorsAreGeneric) {
  const Data data = scan(R"(
system: {type: map, state: {x: 0, y: 0}, equations: {x: 0.5*x, y: 2*y}}
orbit: {steps: 100000}
analysis: {lyapunov: {exponents: 1}})");
  EXPECT_TRUE(agree(data["lyapunov"], {std::numbers::ln2}, 1e-4));
}

TEST_P(KnownMaps, SingularDirectionsOfALargeSystemAreMinusInfinity) {
  // The Jacobian has rank 2 and eigenvalues 2 and 1/2, and no zero row or column.
  const Data data = scan(R"(
system:
  type: map
  state: {x: 0, y: 0, z: 0, w: 0}
  equations: {x: x + y, y: x + y, z: (z + w)/4, w: (z + w)/4}
orbit: {steps: 1000, transient: 100}
analysis: {lyapunov: {}})");
  EXPECT_TRUE(
      agree(data["lyapunov"], {std::numbers::ln2, -std::numbers::ln2, minus_infinity, minus_infinity}, 1e-9));
}

TEST_P(KnownMaps, PiecewiseLinearPeriodsMatchAnT) {
  const Data data = scan(piecewise_linear + R"(
scan: {a: [0.5, 0.3], u: {from: -1, to: 1, points: 1000, endpoint: false}}
orbit: {steps: 100000}
analysis: {period: {max: 32, tolerance: 1e-4, refine: false}, lyapunov: {}})");
  Values expected = reference_values("pws_period.txt");
  ASSERT_EQ(expected.size(), 2000U);
  Values exponents(1000, std::log(0.5));
  exponents.resize(2000, std::log(0.3));
  // At u = -1 the orbit runs into the jump, and what happens there depends on rounding.
  for (const std::size_t i : {0U, 1000U}) expected[i] = data["period"][i];
  EXPECT_TRUE(agree(data["period"], expected));
  EXPECT_TRUE(agree(data["lyapunov"], exponents, 1e-12));
}

// Section 9.3 of the AnTGPU thesis.
TEST_P(KnownMaps, FiveNestedCyclesOfTheBorderCollisionNormalForm) {
  const Data data = scan(R"(
system:
  type: map
  state: {x: 0, y: 0}
  equations:
    x: if(x <= 0, -0.39024, 0.3)*x + y + 0.05
    y: -if(x <= 0, 0.5, 1.8094)*x
scan:
  x: {from: -8, to: -7, points: 100, endpoint: false}
  y: {from: -6, to: -5, points: 100, endpoint: false}
orbit: {steps: 100000, transient: 99000}
analysis: {period: {max: 512, tolerance: 1e-7}, statistics: [min]})");
  const std::map<double, double> least_x{
      {90, -7.3091}, {133, -8.7370}, {223, -8.0963}, {313, -7.8893}, {403, -7.7704}};
  std::map<double, int> counts;
  for (std::size_t i = 0; i < data["period"].size(); ++i) {
    ++counts[data["period"][i]];
    ASSERT_NEAR(data["min"][2 * i], least_x.at(data["period"][i]), 1e-4);
  }
  EXPECT_EQ(counts, (std::map<double, int>{{90, 2645}, {133, 2367}, {223, 3752}, {313, 782}, {403, 454}}));
}

}  // namespace
}  // namespace dynscan::test
