// What a finished scan has to say about its results: failed orbits, unstable cycles and doubts.
#pragma once

#include "backend/device.hpp"
#include "dynscan/dynscan.hpp"
#include "scan/scan.hpp"
#include "store/tally.hpp"

namespace dynscan {

// Those that can be had from an output alone.
std::vector<Warning> warnings_for(const Scan& scan, const Tally& tally);

// Tells the host. Failed orbits are examined on the device, which has the scan's kernel. Unless `quiet`,
// those that are no cause for a warning get a note.
void tell_findings(const Scan& scan, const Tally& tally, Device& device, bool quiet);

}  // namespace dynscan
