// The `grid` setting that densities and bandcounts share.
#pragma once

#include "scan/planner.hpp"

namespace dynscan {

struct GridPlan {
  std::vector<Dimension> dimensions;  // without a range where the axis is fitted
  u64 cells = 1;
  bool fitted = false;
  KernelSettings settings;
};

GridPlan read_grid(Setting& grid, const Scan& scan, bool may_fit);

}  // namespace dynscan
