// What a cycle's multipliers, or an equilibrium's eigenvalues, say of its stability.
#include <algorithm>
#include <cmath>

#include "curves/cycle.hpp"

namespace dynscan::curves {
namespace {

using Complex = std::complex<double>;

// It is 0 for a pair on the unit circle, or on the imaginary axis.
Complex pair_factor(const Cycle& cycle, Complex a, Complex b) {
  return cycle.type == Cycle::Type::equilibrium ? a + b : a * b - 1.0;
}

// The product of all factors is smooth even where two eigenvalues meet, but with many it would overflow. So
// each is bounded by `unit`, and only the smallest few give more than their sign.
double product_of(Spectrum factors, double unit) {
  std::sort(factors.begin(), factors.end(), [](Complex a, Complex b) { return std::norm(a) < std::norm(b); });
  Complex product = 1;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double size = std::abs(factors[k]);
    if (size == 0) return 0;
    product *= factors[k] / (k < 4 ? std::hypot(size, unit) : size);
  }
  return product.real();
}

}  // namespace

bool is_stable(const Cycle& cycle, const Lap& lap) {
  double fastest = 0;
  for (const Complex each : lap.spectrum) fastest = std::max(fastest, std::abs(each));
  if (cycle.type != Cycle::Type::equilibrium) return fastest < 1 - 1e-7;
  return std::all_of(lap.spectrum.begin(), lap.spectrum.end(),
                     [&](Complex each) { return each.real() < -1e-12 * fastest; });
}

double test_function(Bifurcation kind, const Cycle& cycle, const Lap& lap) {
  const bool rests = cycle.type == Cycle::Type::equilibrium;
  Spectrum factors;
  for (std::size_t i = 0; i < lap.spectrum.size(); ++i) {
    const Complex each = lap.spectrum[i];
    if (kind == Bifurcation::fold) factors.push_back(rests ? -each : 1.0 - each);
    if (kind == Bifurcation::flip) factors.push_back(1.0 + each);
    for (std::size_t j = 0; j < i && (kind == Bifurcation::torus || kind == Bifurcation::hopf); ++j)
      factors.push_back(-pair_factor(cycle, each, lap.spectrum[j]));
  }
  return product_of(std::move(factors), rests ? 10 * cycle.rate : 100);
}

double pair_margin(const Cycle& cycle, const Lap& lap) {
  double nearest = INFINITY;
  double margin = -1;
  for (std::size_t i = 0; i < lap.spectrum.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double distance = std::abs(pair_factor(cycle, lap.spectrum[i], lap.spectrum[j]));
      if (distance >= nearest) continue;
      nearest = distance;
      const Complex gap = lap.spectrum[i] - lap.spectrum[j];
      margin = -(gap * gap).real();
    }
  }
  return margin;
}

}  // namespace dynscan::curves
