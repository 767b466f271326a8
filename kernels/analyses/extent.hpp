// The first pass for a fitted grid.
#pragma once

#include "kernels/analyses/grid.hpp"

namespace dyn {

// The accumulator holds, for each axis, the largest of -x and of x over the orbits that did not diverge.
template <class Settings>
struct GridExtent : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr Hooks hooks = observer | Hook::observe_repeated;

  Real least[Settings::rank], most[Settings::rank];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(least, most);
  }

  DYN_INLINE void reset(const Here&) {
    fill(least, Real(infinity()));
    fill(most, Real(-infinity()));
  }

  DYN_INLINE void observe(const Here&, const Seen& seen, const Mask& live) {
    DYN_UNROLL
    for (int i = 0; i < Settings::rank; ++i) {
      const Real& value = seen.value[Settings::observable(i)];
      const Mask usable = live && is_finite(value);
      least[i] = select(usable && value < least[i], value, least[i]);
      most[i] = select(usable && value > most[i], value, most[i]);
    }
  }

  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live, const Wide&) {
    observe(context, seen, live);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (!outcome.whole) return;
    u64* extent = context.bundle[index] + Settings::extent();
    DYN_UNROLL
    for (int i = 0; i < Settings::rank; ++i) {
      merge_max(extent + 2 * i, ordered_key(-lane(least[i], index)));
      merge_max(extent + 2 * i + 1, ordered_key(lane(most[i], index)));
    }
  }
};

}  // namespace dyn
