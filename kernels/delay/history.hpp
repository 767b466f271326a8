// What the histories of maps and flows have in common.
//
// A history is a ring in memory, at the end of the orbit's record. So it is saved and restored with the
// orbit, on any back end, and a carried sweep needs only one for a whole line.
//
// A GPU is slow where each thread of a warp reaches into another record. So for the time of a launch, the
// values of 32 orbits that step together are *interleaved* in its work space.
#pragma once

#include "kernels/orbit/context.hpp"

namespace dyn {

// A *delay* is a variable with a *lag*. Several delays may share a lag, and those of one variable share its
// *channel* in the history.
struct HistoryKeys {
  DYN_KEY(Size, delays);
  DYN_KEY(Sizes, lag_of);  // for each delay; -1 if the scan does not use it
  DYN_KEY(Sizes, channel_of);
  DYN_KEY(Size, channels);
  DYN_KEY(Sizes, variable_of);  // for each channel
  DYN_KEY(Size, lag_count);
  DYN_KEY(Terms, lags);
  DYN_KEY(Sizes, lag_varies);  // along the orbit
  DYN_KEY(Flag, has_varying_lags);
  DYN_KEY(ExactTerms, lag_bound);  // on those that do
  DYN_KEY(StartTerms, before);     // each channel before the start, and then its rate

  // For each step and channel: 1 the value, 2 with its slope, 3 with the interpolant's last term.
  DYN_KEY(Size, knot_values);
  DYN_KEY(Flag, may_interleave);  // all orbits take the same steps

  DYN_KEY(Count, history_steps);  // that the ring has room for
  // The size of the history, and where its parts lie, in doubles.
  DYN_KEY(Count, history_words);
  DYN_KEY(Offset, history_times);
  DYN_KEY(Offset, history_ranks);
  DYN_KEY(Offset, history_tangents);

  DYN_KEY(Count, longest_lag);  // of a map, in all its orbits

  // For flows.
  DYN_KEY(Flag, analyses_recall);  // Not only the equations look into the past.
  DYN_KEY(Size, break_rank);  // see kernels/delay/breaks.hpp
  DYN_KEY(Terms, lag_rates);  // along the moment's direction
  DYN_KEY(Size, seed_knots);  // that reach back before the start, for tangent vectors
};

template <class System>
struct HistoryRoom {
  double* memory[lane_count];
  Mask present;  // The other lanes repeat an orbit, and must not write to its memory.

  // The history starts at a multiple of 32 bytes.
  static DYN_INLINE u32 record_values(u32 own) {
    return (own + 3) / 4 * 4 + static_cast<u32>(System::history_words());
  }
  static DYN_INLINE int capacity() { return static_cast<int>(System::history_steps()); }

  DYN_INLINE void attach(double* const* records, u32 record_stride) {
    for (int i = 0; i < lane_count; ++i) memory[i] = records[i] + (record_stride - System::history_words());
  }

  template <class T>
  DYN_INLINE T* part(int index, u64 offset = 0) const {
    return reinterpret_cast<T*>(memory[index] + offset);
  }

  // A channel's values at a place in the ring.
  DYN_INLINE Scalar* entry(int index, u32 place, int channel) const {
    const u32 number = place * System::channels + channel;
    if constexpr (interleaves) return entries_ + number * stride_;
    return part<Scalar>(index) + number * System::knot_values;
  }

  // For each orbit. Copying a long ring would cost more than it saves.
  static DYN_INLINE u64 work_bytes() {
    return interleaves && capacity() <= 4096 ? System::history_times() * sizeof(double) : 0;
  }

  DYN_INLINE void begin_launch(const Launch& launch, u32 slot, bool fresh) {
    if constexpr (interleaves) {
      entries_ = part<Scalar>(0);
      stride_ = System::knot_values;
      if (work_bytes() == 0) return;
      const u32 first = slot / 32 * 32;
      entries_ = reinterpret_cast<Scalar*>(launch.work + first * work_bytes()) + (slot - first) * stride_;
      stride_ *= smaller(launch.units - first, 32U);
      if (!fresh) copy_entries(part<Scalar>(0), System::knot_values, entries_, stride_);
    }
  }
  DYN_INLINE void pause() const {
    if constexpr (interleaves) {
      if (work_bytes() != 0) copy_entries(entries_, stride_, part<Scalar>(0), System::knot_values);
    }
  }

  // Calls visit(delay, lag) with the numbers of those that are used.
  template <class F>
  static DYN_INLINE void each_delay(F&& visit) {
    DYN_UNROLL
    for (int k = 0; k < System::delays; ++k) {
      if (System::lag_of(k) >= 0) visit(k, System::lag_of(k));
    }
  }

  // The longest lag that the orbit can have.
  static DYN_INLINE Wide longest_lag(const Context<System>& context, const Real (&lags)[System::lag_count]) {
    Wide longest = 0.0;
    if constexpr (System::has_varying_lags) System::lag_bound(context.input, context.point, &longest);
    DYN_UNROLL
    for (int j = 0; j < System::lag_count; ++j)
      longest = System::lag_varies(j) != 0 ? longest : greater(widen(lags[j]), longest);
    return longest;
  }

  // The lags that do not vary; the others mean nothing.
  static DYN_INLINE void find_fixed_lags(const Context<System>& context, Real (&lags)[System::lag_count]) {
    Real anywhere[System::dimension];
    fill(anywhere, Real(0));
    System::lags(context.constant, anywhere, context.at_step(0), lags);
  }

 private:
  static constexpr bool interleaves = DYN_GPU && System::may_interleave;

  Scalar* entries_;
  u32 stride_;

  static DYN_INLINE void copy_entries(const Scalar* __restrict__ from, u32 from_stride, Scalar* __restrict__ to,
                                      u32 to_stride) {
    for (int n = 0; n < capacity() * System::channels; ++n) {
      DYN_UNROLL
      for (int v = 0; v < System::knot_values; ++v) to[n * to_stride + v] = from[n * from_stride + v];
    }
  }
};

// What generated functions call for a delayed value, or its rate. Some analyses evaluate a term at a state
// that belongs to no time, which is then taken to be at rest.
template <class System, bool Rate>
DYN_INLINE Real recall(int delay, const Real* constant, const Real* x, const Moment& at) {
  if (at.delayed != nullptr) return at.delayed[Rate ? System::delays + delay : delay];
  if (at.memory == nullptr) return Rate ? Real(0) : x[System::variable_of(System::channel_of(delay))];
  return static_cast<const typename System::History*>(at.memory)->template recall<Rate>(delay, constant, x,
                                                                                        at);
}

}  // namespace dyn
