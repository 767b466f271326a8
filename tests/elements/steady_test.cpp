// Steady states of finite elements, against exact solutions and the values of scikit-fem 12.
#include <fmt/core.h>

#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

Names with_cells(int cells) {
  return {"--set", fmt::format("system.domain.x.sites={}", cells + 1), "--set",
          fmt::format("system.domain.y.sites={}", cells + 1)};
}

DYNSCAN_ON_BOTH_BACKENDS(SteadyElements);

// The first variable has a known solution. The second has a layer that is thinner than a cell.
constexpr const char* linear_elements = R"(
system:
  type: pde
  domain: {x: {to: 1, sites: 33}, y: {to: 1, sites: 33}, elements: p1}
  boundary:
    - {low: {fixed: 0}, high: {fixed: {u: 0, c: 1}}}
    - {fixed: {u: 0}, derivative: {c: 0}}
  define: {exact: sin(pi*x)*sin(pi*y)}
  state: {u: 0, c: 0}
  equations:
    u: laplace(u) - u_x - 2*u_y - u + (2*pi^2 + 1)*exact + exact_x + 2*exact_y
    c: 0.01*laplace(c) - c_x
orbit: {steady: true}
analysis: {integrals: {error: (u - exact)^2}, probes: {at: [[31/32, 0.5]]}}
)";

TEST_P(SteadyElements, OfFirstOrderHaveTheKnownErrorsAndWiggles) {
  const Data coarse = scan(linear_elements);
  EXPECT_NEAR(std::sqrt(coarse["integrals"][0]), 1.261e-3, 1e-6);
  EXPECT_NEAR(coarse["probes"][1], -0.219512, 1e-6);
  EXPECT_NEAR(std::sqrt(scan(linear_elements, with_cells(64))["integrals"][0]), 3.155e-4, 1e-7);
}

// On the CPU, the threads share the one problem. On a GPU, it has a block among many, or else all of them.
TEST_P(SteadyElements, OfALargeMeshAreTheSameBitsOnAnyTeam) {
  const Data alone = scan(linear_elements, with_cells(128) + Names{"--threads", "1"});
  EXPECT_NEAR(std::sqrt(alone["integrals"][0]), 3.155e-4 / 4, 1e-7);
  EXPECT_EQ(scan(linear_elements, with_cells(128) + Names{"--threads", "2"}).differing(alone), Names{});
  if (backend() != "cuda") return;
  const Data many = scan(linear_elements, with_cells(128) + Names{"--set", "scan.u=[0, 0.1, 0.2, 0.3, 0.4]"});
  EXPECT_EQ(many["integrals"][0], alone["integrals"][0]);
}

// The first variable is as above, and the second is Bratu's.
constexpr const char* quadratic_elements = R"(
system:
  type: pde
  parameters: {lambda: 1}
  domain: {x: {to: 1, sites: 33}, y: {to: 1, sites: 33}, elements: p2}
  boundary: {fixed: 0}
  define: {exact: sin(pi*x)*sin(pi*y)}
  state: {u: 0, w: 0}
  equations:
    u: u_xx + u_yy - div(u*vector(1, 2)) - u + (2*pi^2 + 1)*exact + exact_x + 2*exact_y
    w: laplace(w) + lambda*exp(w)
scan: {lambda: {values: [1, 6, 6.808, 6.8082, 1], carry: true}}
orbit: {steady: true}
analysis: {integrals: {error: (u - exact)^2}, probes: {at: [[0.5, 0.5]]}}
)";

TEST_P(SteadyElements, OfSecondOrderHaveTheKnownErrorsAndFollowBratusBranchToItsFold) {
  write("scan.yaml", quadratic_elements);
  const Outcome outcome = dynscan({run()});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "at lambda = 6.8082: Newton's method found no steady state"));
  const Data branch(path("scan.h5"));
  EXPECT_EQ(branch["status"], (Values{1, 1, 1, 3, 1}));
  EXPECT_NEAR(std::sqrt(branch["integrals"][0]), 8.598e-6, 1e-9);
  EXPECT_NEAR(branch["probes"][1], 0.078101, 1e-6);
  EXPECT_NEAR(branch["probes"][3], 0.797109, 1e-6);
  EXPECT_TRUE(std::isnan(branch["probes"][6]) && std::isnan(branch["integrals"][3]));
  EXPECT_EQ(branch["probes"][9], branch["probes"][1]);

  const Names finer = with_cells(64) + Names{"--set", "scan.lambda.values=[0, 0.1]"};
  if (backend() == "cpu") {
    EXPECT_NEAR(std::sqrt(scan(quadratic_elements, finer)["integrals"][0]), 1.075e-6, 1e-9);
  }
}

// The first variable has the thin layer. The second is heated, and loses heat at the ends by Robin's law.
// The last two have no term of their own in their equations: p'''' = 24, between hinges.
constexpr const char* upwinded = R"(
system:
  type: pde
  parameters: {loss: 2}
  stabilise: supg
  domain: {x: {to: 1, sites: 33}, y: {to: 1, sites: 33}, elements: p1}
  boundary:
    - {fixed: {c: x, p: 0, q: 0}, derivative: {h: -loss*h}}
    - reflect
  state: {c: 0, h: 0, p: 0, q: 0}
  equations: {c: 0.01*laplace(c) - c_x, h: laplace(h) + 1, p: laplace(q) - 24, q: laplace(p) - q}
scan: {loss: [2, 0, 1e-3]}
orbit: {steady: true}
analysis: {probes: {at: [[31/32, 0.5], [0.5, 0.5]]}}
)";

TEST_P(SteadyElements, AreUpwindedAndPivotedAndTellOfASingularProblem) {
  write("scan.yaml", upwinded);
  const Outcome outcome = dynscan({run()});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_TRUE(
      contains(outcome.err, "at loss = 0: the equations' Jacobian is singular, and no boundary holds h"));
  const Data data(path("scan.h5"));
  EXPECT_EQ(data["status"], (Values{1, 3, 1}));
  const Values& probes = data["probes"];
  EXPECT_NEAR(probes[0], 0.043937, 1e-6);
  EXPECT_NEAR(probes[5], 0.125 + 0.5 / 2, 1e-6);
  EXPECT_NEAR(probes[6], 5.0 / 16, 1e-3);
  EXPECT_TRUE(std::isnan(probes[8]));
  EXPECT_NEAR(probes[21], 0.125 + 0.5 / 1e-3, 1e-4);
}

TEST_P(SteadyElements, InTheExamplesCylinderHaveTheExactMean) {
  const Outcome outcome = dynscan({{"run", source_path("configs/cylinder.yaml").string(), "-o", "scan.h5",
                                    "--backend", backend(), "--set", "scan.speed=[5]"}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const Data data(path("scan.h5"));
  EXPECT_NEAR(data["mean"][0], 0.193216, 5e-5);
  EXPECT_NEAR(data["probes"][0], std::expm1(2.5) / std::expm1(5), 1e-4);
  EXPECT_FALSE(data.has("last_times"));
}

}  // namespace
}  // namespace dynscan::test
