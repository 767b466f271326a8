// What can be seen to be wrong with a field before it runs.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// For a PDE: equations that its differences answer wrongly, and corners of the scan where the domain is empty
// or the step is too long for RK4.
Names field_warnings(const Scan& scan);

}  // namespace dynscan
