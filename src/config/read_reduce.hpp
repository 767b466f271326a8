// The `reduce` section.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Makes the axes that it is over the scan's bundle. The analyses must not have been planned yet.
void read_reduced_axes(Setting& reduce, Scan& scan);

// Adds the accumulators and the results for each result of the points, once all of those are known.
void plan_reductions(Setting& reduce, Scan& scan);

}  // namespace dynscan
