// The `system` section. Its names are read first, because the axes need them, and its expressions after
// the axes, which replace some of them.
#pragma once

#include "config/read_axes.hpp"
#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// `orbit` is the config's, if it has one.
void declare_system(Setting& section, const Setting* orbit, System& system, Scope& scope);
void read_system(Setting& section, const FileReader& read, Scan& scan, Scope& scope);

bool uses_variables(const System& system, Node term);

// The `zero` and `direction` of an event or a section.
Node read_zero(Setting& holder, System& system, Scope& scope);
int read_direction(Setting& holder);

}  // namespace dynscan
