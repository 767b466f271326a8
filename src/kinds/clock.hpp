// Reads the lengths of an orbit, in steps or in time.
#pragma once

#include "kinds/kinds.hpp"

namespace dynscan {

u64 read_transient(Setting& transient, u64 steps);
Steps read_steps(Setting& orbit, u64 most);

// A time is an expression of parameters, which is checked here if none of them is scanned.
Node read_time(Setting& setting, Scan& scan, Scope& scope);
// These two need the orbit's time to be known. Backward, a step or an interval may have either sign.
Node read_flow_transient(Setting& transient, Scan& scan, Scope& scope);
Node read_interval(Setting& setting, Scan& scan, Scope& scope);

// set_begin() by either clock. `timed` tells that the `last` states lie at the multiples of the interval.
void begin_by_steps(const Steps& steps, const BeginRequest& request);
void begin_by_time(const Times& times, bool timed, const BeginRequest& request);
// Gives each part's `after` to its kernel.
void plan_transients(Plan& plan);

}  // namespace dynscan
