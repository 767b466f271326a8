// A PDE is checked before it runs by evaluating its terms at the corners of its scan.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

struct Corner {
  std::vector<double> inputs;
  std::string place;  // as in " at L = 50"
};

// At most 32 of them.
std::vector<Corner> corners_of(const Scan& scan);

// Where and when a site's terms are evaluated. Random draws are at their mean.
struct Circumstances {
  std::vector<double> inputs;
  double time = 0;
  Offset site{};
  std::vector<double> leaves{};  // the values and means among them are used, or else 0
};

std::vector<double> values_at(const Field& field, const Graph& graph, const Nodes& terms,
                              const Circumstances& at);

// If the step is too long for RK4 at a corner.
std::optional<std::string> step_warning(const Scan& scan, const std::vector<Corner>& corners);

}  // namespace dynscan
