// The `orbit` and `section` of a config.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

void read_orbit(Setting& root, Scan& scan, Scope& scope);

}  // namespace dynscan
