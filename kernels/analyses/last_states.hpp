// The last measured states, oldest first.
#pragma once

#include "kernels/analyses/ring.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct LastStatesKeys : RingKeys {
  DYN_KEY(Flag, ends_with_last);  // the states are samples of a flow
  DYN_KEY(Flag, in_registers);    // one state is wanted of a map that may stop at any step
  DYN_KEY(Result, last_states_result);
  DYN_KEY(Result, last_times_result);
};

template <class Settings>
struct LastStates : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr u64 width = System::observables;
  static constexpr Hooks hooks = observer | Hook::set_course | Hook::arrive;
  using Settings::count;
  static constexpr bool wants_times = Settings::last_times_result >= 0;

  Ring ring;
  Wide newest;  // its time
  Real last_seen[Settings::in_registers ? width : 1];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    ring.serialise(visit);
    if constexpr (Settings::ends_with_last) visit(newest);
    if constexpr (Settings::in_registers) visit(last_seen);
  }
  DYN_INLINE void reset(const Here&) {
    ring.reset();
    newest = not_a_number();
    fill(last_seen, Real(not_a_number()));
  }

  // Samples of a flow end with its last state, also where that falls between two of them.
  DYN_INLINE void arrive(const Here& context, const Sample<System>& last, const Mask& lanes) {
    if constexpr (Settings::ends_with_last) {
      const Mask again =
          lanes && abs(last.at.time - newest) <= Wide(0x1p-46) * greater(abs(last.at.time), length_);
      ring.pop(Settings::ring_size(), again);
      observe(context, last, lanes);
    }
  }

  template <class Course>
  DYN_INLINE void set_course(const Course& course, const Wide&) {
    length_ = course.length;
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& live) {
    if constexpr (Settings::ends_with_last) newest = select(live, seen.at.time, newest);
    if constexpr (Settings::in_registers) {
      copy_where(live, seen.value, last_seen);
      return;
    }
    ring.push(Settings::ring_size(), live, [&](int index, u32 place) {
      DYN_UNROLL
      for (int i = 0; i < System::observables; ++i)
        states(context, index)[place * width + i] = lane(seen.value[i], index);
      if constexpr (wants_times) times(context, index)[place] = lane(seen.at.time, index);
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if constexpr (Settings::in_registers) {
      DYN_UNROLL
      for (int i = 0; i < System::observables; ++i)
        states(context, index)[i] = outcome.stored(lane(last_seen[i], index));
      return;
    }
    const u64 missing = outcome.whole ? count() - ring.entries(count(), index) : count();
    Scalar* row = states(context, index);
    if (outcome.whole) rotate(row, count() * width, ring.end(index) * width);
    for (u64 i = 0; i < count() * width; ++i)
      row[i] = outcome.stored(i < missing * width ? not_a_number() : row[i]);
    if constexpr (wants_times) {
      if (outcome.whole) rotate(times(context, index), count(), ring.end(index));
      for (u64 i = 0; i < missing; ++i) times(context, index)[i] = not_a_number();
    }
  }

 private:
  Wide length_;

  static DYN_INLINE Scalar* states(const Here& context, int index) {
    return context.template result<Scalar>(Settings::last_states_result, index, count() * width);
  }
  static DYN_INLINE double* times(const Here& context, int index) {
    return context.template result<double>(Settings::last_times_result, index, count());
  }
};

}  // namespace dyn
