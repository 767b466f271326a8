// Times a sample of a scan.
#pragma once

#include "backend/device.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// The seconds that the whole scan would take on this one device, from batches spread over it. It takes
// about a second.
double estimate_seconds(const Scan& scan, Device& device, bool shortcuts);

}  // namespace dynscan
