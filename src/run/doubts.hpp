// The words for the doubts that kernels raise about results.
#pragma once

#include "store/record.hpp"

namespace dynscan {

// A warning for each kind of doubt in the tally, with its count and what to do about it.
Names describe_doubts(const Scan& scan, const Tally& tally);

}  // namespace dynscan
