// What a finished scan has to say about its results.
#pragma once

#include "diagnosis/failures.hpp"

namespace dynscan {

// Failed orbits, unstable cycles and doubts. With a device that has the scan's kernel, failures are examined
// more closely.
std::vector<Finding> findings_for(const Scan& scan, const Tally& tally, Device* device = nullptr);
// The texts of those that are faults.
Names warnings_for(const Scan& scan, const Tally& tally);

}  // namespace dynscan
