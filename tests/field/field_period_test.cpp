#include "field/columns.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(FieldPeriods);

// Coupled logistic maps in units of s, beside a large variable at rest.
TEST_P(FieldPeriods, DoNotDependOnUnitsUnlessTheToleranceIsANumber) {
  const std::string config = R"yaml(
system:
  type: lattice
  shape: [7]
  parameters: {r: 3, s: 1}
  state: {big: 1e9, x: s*(0.3 + 0.01*uniform())}
  define: {f: r*x*(1 - x/s)}
  equations: {big: big, x: f + 0.1*laplace(f)}
scan: {s: [1e-12, 1, 1e9], r: [0.5, 2.8, 3.2, 3.5, 3.9]}
orbit: {steps: 2000}
analysis: {period: {}})yaml";
  const Values right{1, 1, 2, 4, 0};
  for (const std::string precision : {"precision=double", "precision=single"}) {
    const Data data = scan(config, {"--set", precision});
    for (std::size_t unit = 0; unit < 3; ++unit) EXPECT_EQ(row(data["period"], unit, 3), right) << precision;
  }
  const Data absolute = scan(config, {"--set", "analysis.period.tolerance=1e-9"});
  EXPECT_EQ(row(absolute["period"], 0, 3), Values(5, 1));
  EXPECT_EQ(row(absolute["period"], 1, 3), right);
}

// v starts at 0, rises and dies away with u. The forced orbit's last step is shorter than the others.
TEST_P(FieldPeriods, OfAPdeAreOneAfterDecayAndTheForcingsOtherwise) {
  const Data data = scan(R"yaml(
system:
  type: pde
  parameters: {f: 0, s: 1}
  domain: {x: {to: 1, sites: 9}}
  boundary: {fixed: {u: s*f*sin(2*pi*t), v: 0}}
  state: {u: s*sin(pi*x), v: 0}
  equations: {u: u_xx, v: v_xx + u}
scan: {s: [1e-20, 1e8], f: [0, 1]}
orbit: {time: 12.001, dt: 0.005, sample: 0.125}
analysis: {period: {}})yaml");
  EXPECT_EQ(data["period"], (Values{1, 8, 1, 8}));
  EXPECT_EQ(data["period_time"][1], 1);
}

// A rotation by 1/q + miss comes back within the tolerance after q steps, and further off each time after.
TEST_P(FieldPeriods, HoldForAllTheReturnsAtHand) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [3]
  parameters: {q: 1, miss: 0}
  state: {x: i/4}
  periodic: {x: 1}
  equations: {x: x + (1 + miss)/q}
scan: {miss: [0, 6e-4], q: [1, 5, 52, 53, 90]}
orbit: {steps: 300}
analysis: {period: {max: 200, tolerance: 1e-3}})yaml");
  EXPECT_EQ(data["period"], (Values{1, 5, 52, 53, 90, 0, 0, 0, 0, 0}));
}

// The state rests for three steps of every seven, and the reference is the first of them.
TEST_P(FieldPeriods, OfWholeNumbersAreExactAndOutlastARest) {
  const Data data = scan(R"yaml(
system: {type: lattice, shape: [3], cells: int, state: {c: 0}, equations: {c: "2e9 + (mod(n, 7) > 2)"}}
orbit: {steps: 72}
analysis: {period: {}})yaml");
  EXPECT_EQ(data["period"], Values{7});
}

}  // namespace
}  // namespace dynscan::test
