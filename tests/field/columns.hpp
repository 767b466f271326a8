// Takes a field's results apart.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {

// One of `count` variables.
inline Values column(const Values& values, std::size_t variable, std::size_t count) {
  Values own;
  for (std::size_t i = variable; i < values.size(); i += count) own.push_back(values[i]);
  return own;
}

// One of `count` points.
inline Values row(const Values& values, std::size_t point, std::size_t count) {
  const auto size = static_cast<std::ptrdiff_t>(values.size() / count);
  const auto first = values.begin() + size * static_cast<std::ptrdiff_t>(point);
  return {first, first + size};
}

// NaN if any is.
inline double largest_size(const Values& values) {
  double largest = 0;
  for (const double value : values) largest = std::isnan(value) ? value : std::max(largest, std::abs(value));
  return largest;
}

}  // namespace dynscan::test
