// Tells which attractors of neighbouring bundles are one attractor at other parameters: a *family*.
#pragma once

#include "basins/late_results.hpp"

namespace dynscan {

// `sampled` has the labels of the same few starts in each bundle. Returns the family of each row of the
// table, numbered in the order of their first rows.
std::vector<dyn::i32> match_attractors(const Scan& scan, const RowStore& store,
                                       const std::vector<std::int16_t>& sampled);

}  // namespace dynscan
