// Thinned copies of a large scan's results, which a packed file holds so that a picture of the whole need not
// decompress all of it.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// No axis or result can have this name.
constexpr const char* overview_group = "overview-levels";

// For each of a result's levels, finest first, the stride along each of its dimensions. A level takes the
// points whose indices are multiples of these. Small scans have none.
std::vector<Words> overview_strides(const Scan& scan, const Result& result);

}  // namespace dynscan
