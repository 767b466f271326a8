// Prepares a flow whose right-hand side jumps.
#pragma once

#include "model/system.hpp"

namespace dynscan {

// Whether a function is not defined for some real arguments.
bool has_limited_range(Op op);

// Whether the terms compare or round something that depends on the state.
bool jumps_with_state(const Graph& graph, const Nodes& terms);

// Replaces each comparison, sign and rounding of a changing term in the equations by a mode, which the
// stepper holds fixed for a step and changes exactly where its guard passes zero. Angles get a guard too,
// so that steps end where they wrap. For Taylor's method, so do the kinks of abs, min and max.
void expose_switches(System& system);

}  // namespace dynscan
