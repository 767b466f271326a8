// Why orbits failed, in words: the cause, a point to look at, and what to do.
#pragma once

#include "backend/device.hpp"
#include "scan/scan.hpp"
#include "store/tally.hpp"

namespace dynscan {

struct Finding {
  std::string text;
  // An orbit that simply grows past the bound is a result, as in an atlas of escapes, and no cause for a
  // warning.
  bool is_fault = true;
};

// For each way in which points failed, examines the first and the last of them. With a device that has the
// scan's kernel, they are run again. Without one, only their starts can be looked at.
std::vector<Finding> explain_failures(const Scan& scan, const Tally& tally, Device* device);

}  // namespace dynscan
