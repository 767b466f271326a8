// Bounds on the values that terms can take, by interval arithmetic. They may be far too wide, but never too
// narrow by more than rounding.
#pragma once

#include <algorithm>
#include <cmath>

#include "model/graph.hpp"

namespace dynscan {

struct Interval {
  double low = -INFINITY;
  double high = INFINITY;

  bool is_point() const { return low == high; }
};

inline Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// `of_leaf` is asked for each leaf that is no number.
Interval interval_of(const Graph& graph, Node term, const std::function<Interval(const Term&)>& of_leaf);

}  // namespace dynscan
