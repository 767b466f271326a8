// The keys of `system` that belong to delays and noise.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Before any expression is read.
void declare_delays_and_noises(Setting& section, System& system, Scope& scope);
// After the equations and the initial values.
void read_history(Setting& section, System& system, Scope& scope);

}  // namespace dynscan
