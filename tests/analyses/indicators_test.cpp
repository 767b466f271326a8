// The chaos indicators, against the laws in Ch. Skokos et al., J. Phys. A 37 (2004) 6269, and in
// P. M. Cincotta and C. Simó, A&AS 147 (2000) 205.
#include <cmath>

#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Indicators);

TEST_P(Indicators, SaliFallsAtTheGapBetweenTheFirstTwoExponents) {
  const std::string map =
      "system: {type: map, state: {x: 0, y: 0}, equations: {x: 3*x, y: 2*y}}\n"
      "orbit: {steps: 40}\nanalysis: {sali: {}}";
  const double after_40 = scan(map)["sali"][0];
  EXPECT_NEAR(after_40 / scan(map, {"--set", "orbit.steps=30"})["sali"][0], std::pow(2.0 / 3, 10), 1e-8);
  EXPECT_EQ(scan(map, {"--set", "orbit.steps=47", "--set", "orbit.transient=7"})["sali"][0], after_40);

  // Each way of stepping carries the vectors in its own loop.
  for (const char* stepping : {"method: rk4, dt: 0.01", "rtol: 1e-10", "method: rosenbrock, rtol: 1e-10"}) {
    const Data flow = scan(
        "system: {type: ode, state: {x: 0, y: 0}, parameters: {T: 1}, equations: {x: x, y: y/2}}\n"
        "scan: {T: [20, 30]}\nanalysis: {sali: {}}\norbit: {time: T, " +
        std::string(stepping) + "}");
    EXPECT_NEAR(flow["sali"][1] / flow["sali"][0], std::exp(-5.0), 1e-6) << stepping;
  }
}

TEST_P(Indicators, TellToriFromChaosInTheHenonHeilesSystem) {
  const Data data = scan(R"(
system:
  type: ode
  state: {x: 0, y: 0.1, px: sqrt(2/8 - y^2 + 2*y^3/3), py: 0}
  equations: {x: px, y: py, px: -x - 2*x*y, py: -y - x^2 + y^2}
scan: {y: [0.1, -0.25]}
orbit: {time: 2000, method: rk4, dt: 0.02}
analysis: {sali: {}, megno: {}})");
  EXPECT_NEAR(data["megno"][0], 2, 0.2);
  EXPECT_GT(data["megno"][1], 20);
  EXPECT_GT(data["sali"][0], 0.01);
  EXPECT_LT(data["sali"][1], 1e-12);
}

TEST_P(Indicators, MegnoIsHalfTheExponentTimesTheMeasuredLength) {
  const std::string analysis = "analysis: {megno: {}}\n";
  EXPECT_NEAR(scan(analysis + "system: {type: map, state: {x: 0}, equations: {x: 3*x}}\n"
                              "orbit: {steps: 2100, transient: 100}")["megno"][0],
              std::log(3) * 1000, 1e-8);
  for (const char* stepping : {"method: rk4, dt: 0.01", "rtol: 1e-10"}) {
    EXPECT_NEAR(scan(analysis + "system: {type: ode, state: {x: 0}, equations: {x: x/2}}\n" +
                     "orbit: {time: 2100, transient: 100, " + stepping + "}")["megno"][0],
                500, 0.01)
        << stepping;
  }
}

TEST_P(Indicators, SaliNeedsTwoVariables) {
  write("scan.yaml", logistic + "orbit: {steps: 10}\nanalysis: {sali: {}}");
  EXPECT_TRUE(contains(dynscan({run()}).err, "at least 2 variables"));
}

}  // namespace
}  // namespace dynscan::test
