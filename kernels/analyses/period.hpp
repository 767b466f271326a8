// The period of a map's orbit: the first return, within a tolerance, to the state `max` steps before
// its end.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

template <class Settings>
struct Period : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;

  Real reference[System::dimension];
  Real period;

  template <class Visitor>
  DYN_INLINE void fields(Visitor& visit) {
    visit(reference, period);
  }

  DYN_INLINE void reset(const Here&) {
    fill(reference, Real(0));
    period = Real(0);
  }

  DYN_INLINE void open(const Here&, const Seen& seen) {
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) reference[i] = seen.value[i];
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask&) {
    const Mask returned =
        period == Real(0) && close_together(context, seen.value, reference, Settings::tolerance);
    period =
        select(returned, Real(static_cast<Scalar>(static_cast<u32>(seen.at.step - Settings::begin))), period);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    outcome.period = outcome.whole ? static_cast<int>(lane(period, index)) : -1;
    *context.template result<i32>(Settings::period_result, index) = outcome.period;
  }
};

}  // namespace dyn
