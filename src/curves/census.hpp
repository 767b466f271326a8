// Compares the borders that a scan shows with the curves that were found.
#pragma once

#include "curves/follow.hpp"

namespace dynscan::curves {

// `searches` has one entry for each line.
BorderCount count_borders(const std::vector<Line>& lines, const std::vector<LineSearch>& searches,
                          const std::vector<Track>& tracks, int max_period);

}  // namespace dynscan::curves
