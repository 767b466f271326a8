// `system.sphere`.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Once the equations are read, and before anything is derived from them.
void read_sphere(Setting& section, System& system, Scope& scope);

}  // namespace dynscan
