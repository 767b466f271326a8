// The `orbit` and `section` of a config.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// The most variables that the Rosenbrock method takes.
constexpr std::size_t largest_implicit_state = 100;

void read_orbit(Setting& root, Scan& scan, Scope& scope);

}  // namespace dynscan
