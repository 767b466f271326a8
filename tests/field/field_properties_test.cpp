// What must hold in any PDE, on ones with seeded random coefficients.
#include <fmt/core.h>

#include <random>

#include "field/columns.hpp"

namespace dynscan::test {
namespace {

// Lengths are in units of X, times in units of T and u in units of U. With `side` -1, the problem is
// mirrored.
std::string random_pde(u64 seed) {
  std::mt19937_64 random(seed);
  Names drawn;
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    drawn.push_back(fmt::format("{}: {}", name, 0.3 + static_cast<double>(random() % 1000) / 1700));
  return fmt::format(R"yaml(
system:
  type: pde
  parameters: {{{}, X: 1, T: 1, U: 1, side: 1, L: 2.1, h: 0.0013}}
  domain: {{x: {{from: -L*X, to: L*X, sites: 37}}}}
  define: {{z: side*x/X, s: t/T, w: u/U, D: "if(z < c, a, b)*(1 + w^2/4)"}}
  boundary:
    low: {{fixed: {{u: U*e*cos(3*s)}}, derivative: {{v: (w - v^3)/X}}}}
    high: {{derivative: {{u: U*(f*sin(s) - w)/X, v: d/X}}}}
  state: {{u: U*e*cos(z + L), v: sin(2*z + f)}}
  equations:
    u: X^2/T*div(D*grad(u) - d*u*grad(v)) + U/T*(v - w^3)
    v: (X^2*e*v_xx - side*X*w*v_x - w)/T
orbit: {{time: 12*T, transient: 10*T, dt: h*T, sample: 0.1*T}}
analysis: {{last_states: {{}}}})yaml",
                     join(drawn));
}

const Names more_analyses{"--set", "analysis={last_states: {}, lyapunov: {every: 0.02}, period: {}}"};

Values times(double factor, Values values) {
  for (double& value : values) value *= factor;
  return values;
}

DYNSCAN_ON_BOTH_BACKENDS(AnyPde);

TEST_P(AnyPde, IsTheSameInOtherUnits) {
  const Data data =
      scan(random_pde(1), more_analyses + Names{"--set", "scan={X: [1, 3e-5], T: [1, 700], U: [1, 1e-13]}"});
  ASSERT_EQ(data["status"], Values(8, 1));
  const Values first = row(data["last_states"], 0, 8);
  for (std::size_t point = 1; point < 8; ++point) {
    const Values own = row(data["last_states"], point, 8);
    EXPECT_TRUE(agree(times(point % 2 == 1 ? 1e13 : 1, column(own, 0, 2)), column(first, 0, 2), 1e-10));
    EXPECT_TRUE(agree(column(own, 1, 2), column(first, 1, 2), 1e-10));
    EXPECT_EQ(data["period"][point], data["period"][0]);
    // Over a finite time, an exponent depends on how the variables are weighed against each other.
    EXPECT_NEAR(data["lyapunov"][point] * (point / 2 % 2 == 1 ? 700 : 1), data["lyapunov"][point % 2], 1e-9);
  }
}

TEST_P(AnyPde, IsMirroredWithItsDomain) {
  const std::string config = random_pde(2);
  const Data plain = scan(config);
  const Data mirrored =
      scan(config, {"--set", "system.parameters.side=-1", "--set",
                    "system.boundary={high: {fixed: {u: e*cos(3*t)}, derivative: {v: u - v^3}}, "
                    "low: {derivative: {u: f*sin(t) - u, v: d}}}"});
  ASSERT_EQ(plain["status"], Values{1});
  for (const std::size_t variable : {0, 1}) {
    const Values values = column(mirrored["last_states"], variable, 2);
    EXPECT_TRUE(agree({values.rbegin(), values.rend()}, column(plain["last_states"], variable, 2), 1e-11));
  }
}

TEST_P(AnyPde, IsTheSameWithItsVariablesInAnotherOrder) {
  const Data plain = scan(random_pde(3));
  const Data swapped = scan(random_pde(3), {"--set", "system.state={v: sin(2*z + f), u: U*e*cos(z + L)}"});
  ASSERT_EQ(plain["status"], Values{1});
  for (const std::size_t variable : {0, 1})
    EXPECT_EQ(column(swapped["last_states"], 1 - variable, 2), column(plain["last_states"], variable, 2));
}

TEST_P(AnyPde, HasTheSameBitsWithParametersFixedOrScanned) {
  for (const std::string precision : {"precision=double", "precision=single"}) {
    const Names options =
        more_analyses +
        Names{"--set", precision, "--set", "system.parameters.e=0.7", "--set", "system.parameters.f=0.9"};
    const Data fixed = scan(random_pde(4), options);
    const Data scanned =
        scan(random_pde(4), options + Names{"--set", "scan={h: [0.0013], L: [2.1], e: [0.7], f: [0.9]}"});
    ASSERT_EQ(fixed["status"], Values{1});
    for (const std::string name : {"last_states", "last_times", "lyapunov"})
      EXPECT_EQ(scanned[name], fixed[name]) << name << precision;
  }
}

TEST_P(AnyPde, IsTransposedWithItsDomain) {
  const auto run_with = [&](const std::string& domain, const std::string& boundary, const std::string& wind) {
    return scan(fmt::format(R"yaml(
system:
  type: pde
  domain: {{{}}}
  boundary: [{}]
  state: {{u: sin(3*x + y^2)}}
  equations: {{u: "div(if(x + 2*y < 1.03, 0.3, 1)*grad(u) - u*vector({})) + 0.1*u_xy"}}
orbit: {{time: 0.1, dt: 1e-4}}
analysis: {{last_states: {{}}}})yaml",
                            domain, boundary, wind))["last_states"];
  };
  const std::string x = "x: {to: 1, sites: 35}", y = "y: {to: 0.5, sites: 18}";
  const std::string of_x = "{low: {fixed: y*t}, high: reflect}", of_y = "{derivative: t - u}";
  const Values plain = run_with(x + ", " + y, of_x + ", " + of_y, "y, 1");
  const Values turned = run_with(y + ", " + x, of_y + ", " + of_x, "1, y");
  ASSERT_LT(largest_size(plain), 1);
  for (std::size_t j = 0; j < 18; ++j) EXPECT_TRUE(agree(column(plain, j, 18), row(turned, j, 18), 1e-12));
}

}  // namespace
}  // namespace dynscan::test
