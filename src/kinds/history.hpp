// What delays add to the planning of a map or an ODE.
#pragma once

#include "kinds/kinds.hpp"

namespace dynscan {

// Reads orbit.max_delay and orbit.history_steps.
void read_history_limits(Setting& orbit, Scan& scan, Scope& scope);

// The longest of these delays' lags, at the corners of the scan.
double longest_lag(const Scan& scan, const std::vector<int>& delays);

// The delays of the system and of all analyses that are planned.
std::vector<int> delays_in_use(const Scan& scan);

// Errors point at `section`.
void plan_history(const Setting& section, Scan& scan);

}  // namespace dynscan
