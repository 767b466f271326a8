// The terms that are the same for all points of a scan, and that the host can compute for the kernel.
#pragma once

#include <optional>
#include <vector>

#include "model/graph.hpp"

namespace dynscan {

// Those are the terms of numbers and fixed parameters whose operations are all exactly rounded, so that the
// host gets the very bits that a kernel would. A library function such as exp() is left to the kernel.
class FixedTerms {
 public:
  FixedTerms(const Graph& graph, bool single_precision);

  bool contains(Node node) const { return values_[static_cast<std::size_t>(node)].has_value(); }
  // In double precision if `exact`, and else with each operation rounded to the scan's.
  double value(Node node, bool exact) const;

 private:
  struct Values {
    double exact;
    double rounded;
  };

  std::vector<std::optional<Values>> values_;  // for each node
};

}  // namespace dynscan
