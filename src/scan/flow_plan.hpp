// What a flow's stepper needs to know.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Fills `scan.plan.stepper`, once the analyses are planned.
void plan_flow(Scan& scan);

}  // namespace dynscan
