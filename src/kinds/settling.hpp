// `orbit.settle`: whether a flow's orbits may leap to near their ends once they have converged.
#pragma once

#include "scan/planner.hpp"

namespace dynscan {

// Reads the key. With and without `settle: false` it is the same scan.
bool read_settle(Setting& orbit);

// After the analyses. Gives the stepper its SettlingKeys, or the plan a warning that says what stands against
// it.
void plan_settling(Planner& planner);

}  // namespace dynscan
