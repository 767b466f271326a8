// The `system` section. Its names are read first, because the axes need them, and its expressions after
// the axes, which replace some of them.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

void declare_system(Setting& section, System& system, Scope& scope);
void read_system(Setting& section, const std::vector<Axis>& axes, System& system, Scope& scope);

}  // namespace dynscan
