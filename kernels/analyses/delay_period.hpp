// The period of a map with delays. Its state is a whole stretch of the past, so a value that comes back, or
// stays for some steps, says little. The last states are kept, and all that a lag can reach must come back
// too.
#pragma once

#include "kernels/analyses/period.hpp"

namespace dyn {

struct DelayPeriodKeys {
  DYN_KEY(Count, kept);
  DYN_KEY(Result, states_result);  // memory for them
};

template <class Settings>
struct DelayPeriod : Period<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr int dimension = System::dimension;

  DYN_INLINE void open(const Here& context, const Seen& seen) {
    Period<Settings>::open(context, seen);
    observe(context, seen, all_lanes());
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask&) {
    if constexpr (Settings::relative) this->span.include(seen.value);
    for_each_lane(context.history->present, [&](int index) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        state(context, index, seen.at.step - Settings::begin())[i] = lane(seen.value[i], index);
    });
  }

  DYN_COLD void conclude(const Here& context, const Real*, Mask open) {
    Real limit[dimension];
    this->find_tolerance(context, limit);
    const auto returns = [&](u64 number, u64 lag) {
      Real a[dimension], b[dimension];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        a[i] = gather<Real>([&](int index) { return state(context, index, number)[i]; });
        b[i] = gather<Real>([&](int index) { return state(context, index, number + lag)[i]; });
      }
      return close_together(context, a, b, limit);
    };
    DYN_ROLLED
    for (u64 lag = 1; lag <= Settings::longest() && any(open); ++lag) {
      Mask holds = open;
      DYN_ROLLED
      for (u64 number = 0; number + lag < Settings::kept() && any(holds); ++number)
        holds = holds && returns(number, lag);
      this->period = select(holds, Real(static_cast<Scalar>(lag)), this->period);
      open = open && !holds;
    }
  }

 private:
  static DYN_INLINE Scalar* state(const Here& context, int index, u64 number) {
    return context.template result<Scalar>(Settings::states_result, index, Settings::kept() * dimension) +
           number * dimension;
  }
};

}  // namespace dyn
