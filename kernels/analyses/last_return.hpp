// The period of a map's orbit as AnT defines it: the fewest steps back from the last state to one within a
// tolerance of it. The earlier states are computed again once the last is known.
#pragma once

#include "kernels/analyses/span.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

template <class Settings>
struct LastReturn : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr Hooks hooks = keeps_state | Hook::open | Hook::conclude | Hook::finish;

  Real earliest[System::dimension];  // the state `longest` steps before the end
  Real period;                       // known only from conclude() to finish()

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(earliest);
  }
  DYN_INLINE void reset(const Here&) { fill(earliest, Real(0)); }

  DYN_INLINE void open(const Here&, const Sample<System>& seen) {
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) earliest[i] = seen.value[i];
  }

  DYN_INLINE void conclude(const Here& context, const Real* last, const Mask&) {
    const auto longest = static_cast<u32>(Settings::longest());
    Real x[System::dimension];
    copy(earliest, x);
    period = Real(0);
    DYN_ROLLED
    for (u32 taken = 0; taken < longest; ++taken) {
      const Mask returns = close_together(context, x, last, Settings::tolerance());
      period = select(returns, Real(static_cast<Scalar>(longest - taken)), period);
      System::step(context.constant, x, context.at_step(Settings::begin() + taken), x);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    outcome.period = outcome.whole ? static_cast<int>(lane(period, index)) : -1;
    *context.template result<i32>(Settings::period_result, index) = outcome.period;
  }
};

}  // namespace dyn
