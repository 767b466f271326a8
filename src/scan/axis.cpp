#include "scan/axis.hpp"

#include <cmath>

#include "kernels/axis.hpp"

namespace dynscan {

double Axis::value(u64 index, std::size_t column) const {
  if (kind == Kind::linear) return dyn::linear_value(from, to, intervals, index);
  if (kind == Kind::geometric) return dyn::geometric_value(table.data(), to, intervals, index);
  return table[index * targets.size() + column];
}

std::vector<double> geometric_factors(double from, double to, u64 intervals) {
  std::vector<double> factors;
  const auto append = [&](long double value) {
    int exponent = 0;
    const long double fraction = std::frexp(value, &exponent);
    const auto high = static_cast<double>(fraction);
    factors.insert(factors.end(),
                   {high, static_cast<double>(fraction - high), static_cast<double>(exponent)});
  };
  append(from);
  const long double log_ratio = std::log(static_cast<long double>(to) / from);
  for (u64 power = 1; power <= intervals; power *= 2) {
    append(std::exp(log_ratio * static_cast<long double>(power) / static_cast<long double>(intervals)));
  }
  return factors;
}

}  // namespace dynscan
