// What the planners of an analysis for orbits and for fields have in common.
#pragma once

#include "scan/analyses/list.hpp"

namespace dynscan {

// The results of `lyapunov`, however its exponents are found. The part must know when it begins.
void plan_exponents(Setting& options, u64 exponents, KernelPart& part, Planner& planner);

struct PeriodTolerance {
  double value = 0;
  bool relative = false;  // `auto`, which is a share of each variable's size
};
PeriodTolerance read_period_tolerance(Setting& options, const Scan& scan);
// Tells a part what to look for, and adds the results `period` and, with a clock of time, `period_time`.
void plan_period_search(u64 longest, PeriodTolerance tolerance, std::string description, KernelPart& part,
                        Planner& planner);

std::int64_t add_first_time(std::string description, Planner& planner);

// The results of `last_states`, without their types and dimensions.
Result last_states_result(std::string description, const System& system);
Result last_times_result();

// Reads `first_time.stop`, on which other analyses depend.
void plan_stop(Planner& planner);

}  // namespace dynscan
