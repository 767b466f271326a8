// The options of `attractors` that compare whole basins: `match` and `entropy`.
#pragma once

#include "scan/planner.hpp"

namespace dynscan {

// After the table of attractors has been planned. `terms` are the observables that tell attractors apart.
void plan_basin_results(Setting& options, const std::vector<std::size_t>& terms, Planner& planner);

}  // namespace dynscan
