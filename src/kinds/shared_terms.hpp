// Finds the costly terms that a flow's step would compute more than once; see kernels/flow/stage.hpp.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

// Gives the stepper its StageKeys, and rewrites the variational equations of the plan's parts to use them.
void plan_shared_terms(Scan& scan);

}  // namespace dynscan
