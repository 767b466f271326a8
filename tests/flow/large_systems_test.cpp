// Systems whose generated functions are cut into pieces, or whose tangent vectors do not fit in the
// registers.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(LargeSystems);

std::string lorenz96(int size, const std::string& more = "") {
  Names state;
  Names equations;
  for (int k = 0; k < size; ++k) {
    state.push_back(fmt::format("x{}: {}", k, k % 5));
    equations.push_back(fmt::format("x{0}: (x{1} - x{2})*x{3} - x{0} + 8", k, (k + 1) % size,
                                    (k + size - 2) % size, (k + size - 1) % size));
  }
  return ode(join(state), join(equations), more);
}

TEST_P(LargeSystems, PiecesGiveTheBitsOfOneFunction) {
  // Copies of one unit, which share a term, a switch and a force.
  const auto copies = [](int count) {
    Names state{"m: 1"};
    Names equations{"m: -m/3"};
    for (int k = 0; k < count; ++k) {
      state.push_back(fmt::format("x{}: 0.5", k));
      equations.push_back(
          fmt::format("x{0}: 'if(m < 0.6, sin(x{0}*s), x{0}/(1 - exp(-x{0}))) - x{0}/p + cos(t)'", k));
    }
    return ode(join(state), join(equations), "parameters: {p: 1}, define: {s: exp(m)}") +
           "scan: {p: [0.3, 0.7]}\norbit: {time: 6, dt: 0.01}\nanalysis: {last_states: {}, lyapunov: "
           "{exponents: 1}}\n";
  };
  for (const std::string precision : {"precision: double", "precision: single"}) {
    const Values one = scan(copies(1) + precision)["last_states"];
    Values expected;
    for (const std::size_t first : {0, 2}) {
      expected.push_back(one[first]);
      expected.insert(expected.end(), 40, one[first + 1]);
    }
    EXPECT_EQ(scan(copies(40) + precision)["last_states"], expected);
  }
}

TEST_P(LargeSystems, AThousandVariablesKeepTheirSymmetry) {
  // The start repeats every five variables, and so does the orbit.
  const std::string rest = "orbit: {time: 2, dt: 0.01}\nanalysis: {last_states: {}}";
  const Values five = scan(lorenz96(5) + rest)["last_states"];
  const Values all = scan(lorenz96(1000) + rest)["last_states"];
  ASSERT_EQ(all.size(), 1000U);
  for (std::size_t k = 0; k < all.size(); ++k) ASSERT_EQ(all[k], five[k % 5]) << k;
}

TEST_P(LargeSystems, ExponentsDoNotDependOnHowManyAreComputed) {
  // One vector goes through one function with the state, and eleven take their steps one after the other.
  const std::string reset = "events: [{zero: x0 - 3, set: {x1: x1}}]";
  for (const auto& [more, steps] :
       {std::pair<std::string, std::string>{"", "dt: 0.002"}, {reset, "rtol: 1e-10"}}) {
    const std::string config = lorenz96(12, more) + "orbit: {time: 4, transient: 1, " + steps + "}\n";
    const Values all = scan(config + "analysis: {lyapunov: {}}")["lyapunov"];
    EXPECT_NEAR(std::accumulate(all.begin(), all.end(), 0.0), -12, 1e-6);
    const double first = scan(config + "analysis: {lyapunov: {exponents: 1}}")["lyapunov"][0];
    EXPECT_TRUE(std::any_of(all.begin(), all.end(), [&](double each) {
      return std::abs(each - first) < 1e-6;
    })) << first;
  }
}

}  // namespace
}  // namespace dynscan::test
