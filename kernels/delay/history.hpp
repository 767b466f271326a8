// What the histories of maps and flows have in common.
//
// A history is a ring in memory, at the end of the orbit's record. So it is saved and restored with the
// orbit, on any back end, and a carried sweep needs only one for a whole line.
//
// A GPU is slow where each thread of a warp reaches into another record. So for the time of a launch, the
// rings of 32 orbits that step together are *interleaved* in its work space.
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
  DYN_KEY(Size, break_rank);       // see kernels/delay/breaks.hpp
  DYN_KEY(Size, start_rank);       // one less, if the history meets the initial state
  DYN_KEY(Terms, lag_rates);       // along the moment's direction
  DYN_KEY(Size, seed_knots);       // that reach back before the start, for tangent vectors
};

template <class T>
struct Column {
  T* first;
  u32 stride;

  DYN_INLINE T& operator[](u32 row) const { return first[row * stride]; }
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

  // A part that has a `T` for each place in the ring.
  template <class T>
  DYN_INLINE Column<T> column(int index, u64 offset = 0) const {
    if constexpr (interleaves) return {reinterpret_cast<T*>(group_ + offset * width_) + member_, width_};
    return {part<T>(index, offset), 1};
  }

  // A channel's values at a place in the ring.
  DYN_INLINE Scalar* entry(int index, u32 place, int channel) const {
    const u32 row = place * System::channels + channel;
    if constexpr (interleaves) return reinterpret_cast<Scalar*>(entries_ + u64{row} * row_bytes_);
    return column<Entry>(index)[row].value;
  }

  // For each orbit. Copying a long ring would cost more than it saves.
  static DYN_INLINE u64 work_bytes() {
    return interleaves && capacity() <= 4096 ? System::history_tangents() * sizeof(double) : 0;
  }

  DYN_INLINE void begin_launch(const Launch& launch, u32 slot, bool fresh) {
    if constexpr (interleaves) {
      const bool is_moved = work_bytes() != 0;
      member_ = is_moved ? slot % 32 : 0;
      const u32 first = slot - member_;
      width_ = is_moved ? smaller(launch.units - first, 32U) : 1;
      group_ = is_moved ? reinterpret_cast<double*>(launch.work + first * work_bytes()) : memory[0];
      entries_ = reinterpret_cast<char*>(column<Entry>(0).first);
      row_bytes_ = width_ * sizeof(Entry);
#if DYN_GPU
      // Otherwise the compiler works both out anew for each step.
      asm("" : "+l"(entries_), "+r"(row_bytes_));
#endif
      if (is_moved && !fresh) exchange_with_record<true>();
    }
  }
  DYN_INLINE void pause() const {
    if constexpr (interleaves) {
      if (work_bytes() != 0) exchange_with_record<false>();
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

  struct Entry {
    Scalar value[System::knot_values];
  };

  // Of the orbits that are interleaved: their memory, their number, and which of them this is.
  double* group_;
  u32 width_, member_;
  char* entries_;
  u32 row_bytes_;

  template <bool Load>
  DYN_INLINE void exchange_with_record() const {
    copy_part<Load, Entry>(0, capacity() * System::channels);
    if constexpr (System::is_flow) {
      copy_part<Load, double>(System::history_times(), capacity());
      copy_part<Load, u8>(System::history_ranks(), capacity());
    }
  }

  template <bool Load, class T>
  DYN_INLINE void copy_part(u64 offset, u32 count) const {
    T* kept = part<T>(0, offset);
    const Column<T> working = column<T>(0, offset);
    for (u32 i = 0; i < count; ++i) (Load ? working[i] : kept[i]) = Load ? kept[i] : working[i];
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
