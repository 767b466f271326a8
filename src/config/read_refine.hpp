// The section `refine`.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// The rest of the scan must have been planned.
void read_refine(Setting& refine, const Setting& analyses, Scan& scan);

}  // namespace dynscan
