// The start of a map's orbit, for analyses that judge its end by it.
#pragma once

#include "kernels/orbit/context.hpp"

namespace dyn {

// Calls visit(state, moment) for a map's first few states, which show the units of a variable that later
// decays to zero. They are computed anew, because shortcuts may skip any part of the orbit itself.
template <class System, class F>
DYN_INLINE void replay_start(const Context<System>& context, F&& visit) {
  // Only the real orbit has a history, or the variables that a system file may keep.
  constexpr u64 steps = System::has_source || System::has_history ? 0 : 16;
  Real x[System::dimension];
  fill(x, Real(0));
  System::initial(context.constant, x, context.at_step(0), x);
  DYN_ROLLED
  for (u64 n = 0; n <= steps; ++n) {
    visit(x, context.at_step(n));
    if constexpr (steps > 0) System::step(context.constant, x, context.at_step(n), x);
  }
}

}  // namespace dyn
