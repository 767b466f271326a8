// Near-exact last states, by extrapolating the midpoint rule in extended precision (Gragg, Bulirsch and
// Stoer).
//
//   exact TIME P...
//
// It prints a line for each value of the parameter.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string>

using Real = long double;
using std::pow;

#include "system.hpp"  // Written by the benchmark: State, start(p) and slope(state, p).

constexpr int levels = 8;  // The order is twice this.
constexpr Real tolerance = 1e-17;

// a + factor * b
static State add(State a, Real factor, const State& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

// The change of the state over the time `h`. Being smaller than the state, it is rounded less.
static State midpoint_rule(const State& x, Real p, Real h, int substeps) {
  State before{};
  State change = add(before, h / substeps, slope(x, p));
  for (int i = 1; i < substeps; ++i) {
    before = add(before, 2 * h / substeps, slope(add(x, 1, change), p));
    std::swap(before, change);
  }
  return change;
}

// Neville's scheme in the square of the substep. The first estimate is the best, and the second is next.
static std::array<State, levels> extrapolate(const State& x, Real p, Real h) {
  std::array<State, levels> estimates;
  for (int level = 0; level < levels; ++level) {
    estimates[level] = midpoint_rule(x, p, h, 2 * (level + 1));
    for (int k = level - 1; k >= 0; --k) {
      const Real ratio = Real(level + 1) / (k + 1);
      estimates[k] = add(estimates[k + 1], 1 / (ratio * ratio - 1), add(estimates[k + 1], -1, estimates[k]));
    }
  }
  return estimates;
}

static State solve(Real p, Real end) {
  State x = start(p);
  double wanted = 1e-3;
  for (double t = 0; t < end && t + wanted > t;) {
    const double next = std::min<double>(t + wanted, end);
    const Real h = Real(next) - t;  // Exact, so that the steps add up to the whole time.
    const auto estimates = extrapolate(x, p, h);
    double error = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const double share = std::abs(estimates[0][i] - estimates[1][i]) / (tolerance * (1 + std::abs(x[i])));
      error = std::isnan(share) ? INFINITY : std::max(error, share);
    }
    if (error <= 1) {
      x = add(x, 1, estimates[0]);
      t = next;
    }
    wanted = h * std::clamp(0.9 * std::pow(error, -1.0 / (2 * levels - 1)), 0.2, 2.0);
  }
  return x;
}

int main(int count, char** arguments) {
  for (int i = 2; i < count; ++i) {
    for (const Real value : solve(std::stod(arguments[i]), std::stod(arguments[1])))
      std::printf("%.20Lg ", value);
    std::printf("\n");
  }
}
