// The period of a map's orbit: the least number of steps after which each of its last states returns, within
// a tolerance. Only the first of those states is kept. Once the orbit has ended they are computed again from
// it, beside a second orbit that is one period ahead.
#pragma once

#include "kernels/analyses/span.hpp"
#include "kernels/orbit/analysis.hpp"
#include "kernels/orbit/replay.hpp"

namespace dyn {

struct MapPeriodKeys : PeriodKeys {
  DYN_KEY(Flag, has_memory);           // a system file has lasting variables
  DYN_KEY(Result, multiplier_result);  // if the period is refined
};

template <class Settings>
struct Period : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks = observer | Hook::open | Hook::conclude;
  static constexpr bool relative = Settings::relative;
  // The lasting variables of a system file cannot be wound back, so there the first return has to do.
  static constexpr bool replays = !Settings::has_memory;

  Real reference[dimension];
  Real period;  // until conclude(), the first return of the reference, or 0
  Either<relative, Span<dimension>, Absent> span;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(reference, period);
    span.serialise(visit);
  }

  DYN_INLINE void reset(const Here&) {
    fill(reference, Real(0));
    period = Real(0);
    if constexpr (relative) span.clear();
  }

  DYN_INLINE void open(const Here&, const Seen& seen) {
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) reference[i] = seen.value[i];
    if constexpr (relative) span.include(reference);
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask&) {
    if constexpr (relative) span.include(seen.value);
    // A relative tolerance is known only at the end, so the search is left to conclude() if it can be.
    if constexpr (!relative || !replays) {
      Real limit[dimension];
      find_tolerance(context, limit);
      const Mask returned = period == Real(0) && close_together(context, seen.value, reference, limit);
      period = select(returned, Real(static_cast<Scalar>(static_cast<u32>(seen.at.step - Settings::begin()))),
                      period);
    }
  }

  DYN_INLINE void conclude(const Here& context, const Real*, const Mask& lanes) {
    Mask open = relative ? lanes : lanes && period > Real(0);
    if (!replays || !any(open)) return;
    Real limit[dimension];
    find_tolerance(context, limit);
    const Real longest = static_cast<Scalar>(static_cast<u32>(Settings::longest()));
    period = select(open, Real(0), period);
    // Each lane's orbit `steps` after the reference. It pauses at a return, while that is being checked.
    Real ahead[dimension];
    copy(reference, ahead);
    Real steps = Real(0);
    DYN_ROLLED
    while (any(open)) {
      Mask returned = no_lanes();
      DYN_ROLLED
      for (Mask seeking = open; any(seeking); seeking = seeking && !returned && steps < longest) {
        advance(context, ahead, steps, seeking);
        returned = returned || (seeking && close_together(context, ahead, reference, limit));
      }
      const Mask holds = keeps_returning(context, reference, ahead, steps, longest, limit, returned);
      period = select(holds, steps, period);
      open = returned && !holds;
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    outcome.period = outcome.whole ? static_cast<int>(lane(period, index)) : -1;
    *context.template result<i32>(Settings::period_result, index) = outcome.period;
  }

 protected:
  DYN_INLINE void find_tolerance(const Here& context, Real (&limit)[dimension]) const {
    fill(limit, Real(Settings::tolerance()));
    if constexpr (relative) {
      Real travel[dimension], circumference[dimension];
      find_travel(context, travel);
      System::circumferences(context.constant, reference, Moment{}, circumference);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        const Swing swing{span.extent(i), span.peak(i), travel[i]};
        // An angle's size is a quarter of its period.
        limit[i] = System::is_angle(i) ? limit[i] * abs(circumference[i]) * Real(0.25)
                                       : swing.tolerance(Settings::tolerance(), 16 * epsilon);
        // An orbit that decays ends among the few numbers next to 0, where rounding can make any cycle.
        limit[i] = greater(limit[i], Real(sizeof(Scalar) == 4 ? 0x1p-126 : 0x1p-1022));
      }
    }
  }

  // Those of `holds` in which two orbits stay together until the one ahead is `end` steps after `first`.
  // `returned` is `lag` steps after it.
  static DYN_INLINE Mask keeps_returning(const Here& context, const Real (&first)[dimension],
                                         const Real (&returned)[dimension], const Real& lag, const Real& end,
                                         const Real (&limit)[dimension], Mask holds) {
    Real behind[dimension], ahead[dimension];
    copy(first, behind);
    copy(returned, ahead);
    Real steps_behind = Real(0);
    Real steps_ahead = lag;
    // A state that repeats exactly has to go on doing so.
    Mask exact = System::autonomous ? all_lanes() : no_lanes();
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) exact = exact && behind[i] == ahead[i];
    DYN_ROLLED
    for (Mask going = holds && !exact && lag < end; any(going);) {
      advance(context, behind, steps_behind, going);
      advance(context, ahead, steps_ahead, going);
      holds = holds && (!going || close_together(context, behind, ahead, limit));
      going = going && holds && steps_ahead < end;
    }
    return holds;
  }

 private:
  // How far each variable is from where it was at first.
  DYN_INLINE void find_travel(const Here& context, Real (&travel)[dimension]) const {
    fill(travel, Real(0));
    replay_start(context, [&](const Real* x, const Moment&) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) travel[i] = greater(abs(x[i] - reference[i]), travel[i]);
    });
  }

  // One step in each of `lanes`, whose state is `steps` after the reference.
  static DYN_INLINE void advance(const Here& context, Real (&x)[dimension], Real& steps, const Mask& lanes) {
    // Lanes share the step number that keys random draws, so a map that can tell it moves those at one step
    // at a time.
    for (Mask left = lanes; any(left);) {
      const Scalar taken = lane(steps, scalar::lowest_bit(lane_bits(left)));
      const Mask moving = System::autonomous ? left : left && steps == Real(taken);
      Real next[dimension];
      System::step(context.constant, x, context.at_step(Settings::begin() + static_cast<u64>(taken)), next);
      copy_where(moving, next, x);
      left = left && !moving;
    }
    steps = select(lanes, steps + Real(1), steps);
  }
};

}  // namespace dyn
