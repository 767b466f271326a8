// What an analysis uses to state its needs: results, accumulators and kernel parts.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

struct Planner {
  Scan& scan;
  Scope& scope;
  Setting& analyses;

  // These return what the kernel finds the thing by.
  std::int64_t add_result(Result result);
  std::int64_t add_accumulator(Accumulator accumulator);

  // The analysis's own `transient`, or the orbit's.
  u64 transient(Setting& options) const;
  // The step after which an analysis of the last `count` measured states begins.
  u64 begin_of_last(u64 count, Setting& options) const;
  Dimension variable_dimension() const;
};

u64 read_transient(Setting& transient, u64 steps);

// Reads `analysis` and plans all that it names.
void plan_analyses(Setting& analyses, Scan& scan, Scope& scope);

}  // namespace dynscan
