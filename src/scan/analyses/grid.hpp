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

// `default_bins` is for one, two and three dimensions, and for more. If it is `auto`, the caller chooses
// the bins, and each axis has one here.
GridPlan read_grid(Setting& grid, const Scan& scan, bool may_fit,
                   const Names& default_bins = {"1000", "256", "64", "8"});
// The `grid` among the options; all variables, fitted, if there is none.
Setting& grid_or_all_variables(Setting& options, const Scan& scan);
// Adds the pass that finds the extent of a fitted grid. The part must know when it begins.
void plan_extent(const GridPlan& grid, KernelPart& part, Planner& planner);

// Adds a copy of the part, as it is so far, to the pass before the main one.
void add_survey(KernelPart part, std::string type, std::string header, Planner& planner);

// Counts states in the grid's cells. Returns where the counts lie among the accumulators.
u64 plan_counts(Setting& options, const GridPlan& grid, bool stored, Planner& planner);

}  // namespace dynscan
