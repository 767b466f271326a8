// Why points of a flow map have no exponent.
#pragma once

#include "diagnosis/failures.hpp"

namespace dynscan {

std::vector<Finding> explain_flow_map_failures(const Tally& tally);

}  // namespace dynscan
