// The analysis that orbit.conserved asks for.
#pragma once

#include "scan/planner.hpp"

namespace dynscan {

void read_conserved(Setting& orbit, System& system, Scope& scope);
void plan_drift(Planner& planner);

}  // namespace dynscan
