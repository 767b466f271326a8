// The threads that run one field together: a warp, a block or all of a GPU, or one or more CPU threads.
// All of them take the same branches, and hold the same values except for their sites'.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/launch.hpp"
#include "kernels/merges.hpp"
#include "kernels/orbit/slice.hpp"

#if !DYN_GPU
#include <sched.h>
#endif

namespace dyn {

template <class System>
class FieldTeam {
 public:
#if DYN_GPU
  static constexpr bool spans = System::spans_device;
  static constexpr u32 threads = System::team_threads;

  DYN_INLINE explicit FieldTeam(const Launch& launch) : report_(*launch.report) {}

  DYN_INLINE u32 rank() const { return (spans ? blockIdx.x * threads : 0) + threadIdx.x; }
  DYN_INLINE u32 size() const { return spans ? gridDim.x * threads : threads; }
  // Another numbering, in which each warp is in a different block from the one before.
  DYN_INLINE u32 scattered_rank() const {
    return (threadIdx.x / 32 * parts() + part()) * 32 + threadIdx.x % 32;
  }

  // A *part* of a team shares fast memory: it is a block, or one CPU thread.
  DYN_INLINE u32 part() const { return spans ? blockIdx.x : 0; }
  DYN_INLINE u32 parts() const { return spans ? gridDim.x : 1; }
  static DYN_INLINE void sync_part() { __syncthreads(); }
  template <u32 Count, class F>
  static DYN_INLINE void each_in_part(F&& visit) {
    DYN_ROLLED
    for (u32 i = threadIdx.x; i < Count; i += threads) visit(i);
  }

  // A launch that spans the GPU is cooperative, so all its blocks run at once.
  DYN_INLINE void sync() {
    __syncthreads();
    if constexpr (spans) {
      arrived_ += gridDim.x;
      if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&report_.arrivals, 1U);
        while (static_cast<i32>(read_shared(&report_.arrivals) - arrived_) < 0) {
        }
        __threadfence();
      }
      __syncthreads();
    }
  }

  // A block's indices are neighbours, so that its cache serves their stencils.
  template <u32 Count, class F>
  DYN_INLINE void each(F&& visit) const {
    if constexpr (spans) {
      const u32 share = ((Count + gridDim.x - 1) / gridDim.x + 31) / 32 * 32;
      const u32 end = smaller(Count, (blockIdx.x + 1) * share);
      _Pragma("unroll 2") for (u32 i = blockIdx.x * share + threadIdx.x; i < end; i += threads) visit(i);
    } else {
      _Pragma("unroll 2") for (u32 first = 0; first < Count; first += threads) {
        if (Count % threads == 0 || first + threadIdx.x < Count) visit(first + threadIdx.x);
      }
    }
  }

  // The sum or the maximum of all threads' values. It synchronises.
  template <bool Sum>
  DYN_INLINE u64 combine(u64 value) {
    __shared__ u64 of_warps[threads / 32];
    value = in_warp<Sum>(value);
    __syncthreads();
    if constexpr (threads > 32) {
      if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
      __syncthreads();
      value = in_warp<Sum>(threadIdx.x % 32 < threads / 32 ? of_warps[threadIdx.x % 32] : 0);
    }
    if constexpr (!spans) return value;
    u64* word = next_word();
    if (threadIdx.x == 0 && value != 0) Sum ? atomicAdd(word, value) : atomicMax(word, value);
    sync();
    return read_shared(word);
  }
#else
  DYN_INLINE explicit FieldTeam(const Launch& launch)
      : report_(*launch.report), rank_(launch.team_rank), size_(launch.team_size) {}

  DYN_INLINE u32 rank() const { return rank_; }
  DYN_INLINE u32 size() const { return size_; }
  DYN_INLINE u32 scattered_rank() const { return rank_; }

  DYN_INLINE u32 part() const { return rank_; }
  DYN_INLINE u32 parts() const { return size_; }
  static DYN_INLINE void sync_part() {}
  template <u32 Count, class F>
  static DYN_INLINE void each_in_part(F&& visit) {
    for (u32 i = 0; i < Count; ++i) visit(i);
  }

  DYN_INLINE void sync() {
    if (System::spans_device && size_ > 1) wait_for_all();
  }

  template <u32 Count, class F>
  DYN_INLINE void each(F&& visit) const {
    const auto end = static_cast<u32>(u64{Count} * (rank_ + 1) / size_);
    for (auto i = static_cast<u32>(u64{Count} * rank_ / size_); i < end; ++i) visit(i);
  }

  template <bool Sum>
  DYN_INLINE u64 combine(u64 value) {
    if (!System::spans_device || size_ == 1) return value;
    u64* word = next_word();
    for (u64 old = 0; !__atomic_compare_exchange_n(word, &old, Sum ? old + value : larger(old, value), false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
    wait_for_all();
    return __atomic_load_n(word, __ATOMIC_RELAXED);
  }
#endif

  DYN_INLINE bool leads() const { return rank() == 0; }
  DYN_INLINE bool any(bool wish) { return combine<false>(wish ? 1 : 0) != 0; }
  DYN_INLINE double maximum(double value) { return from_ordered_key(combine<false>(ordered_key(value))); }

 private:
  LaunchReport& report_;
  u32 arrived_ = 0;
  u32 turn_ = 0;

  // Of three words, one is being read, one added to and one cleared.
  DYN_INLINE u64* next_word() {
    turn_ = (turn_ + 1) % 3;
    if (leads()) report_.shares[(turn_ + 1) % 3] = 0;
    return report_.shares + turn_;
  }

#if DYN_GPU
  template <bool Sum>
  static DYN_INLINE u64 in_warp(u64 value) {
    for (int distance = 16; distance != 0; distance /= 2) {
      const u64 other = __shfl_xor_sync(~0U, value, distance);
      value = Sum ? value + other : larger(value, other);
    }
    return value;
  }
#else
  u32 rank_;
  u32 size_;
  u32 naps_left_ = 0;

  DYN_COLD void wait_for_all() {
    arrived_ += size_;
    __atomic_add_fetch(&report_.arrivals, 1, __ATOMIC_ACQ_REL);
    for (u32 spins = 0; static_cast<i32>(__atomic_load_n(&report_.arrivals, __ATOMIC_ACQUIRE) - arrived_) < 0;
         ++spins) {
      if (spins > 2000) give_way();
    }
  }

  // Yielding is quickest, but gives a busy program a whole time slice at each barrier. After that has
  // happened, the thread sleeps instead for a while, since a sleeper gets its core back at once.
  DYN_INLINE void give_way() {
    constexpr u64 lost_slice_nanoseconds = 500'000;
    if (naps_left_ != 0) {
      --naps_left_;
      constexpr timespec nap{0, 10'000};
      nanosleep(&nap, nullptr);
      return;
    }
    const u64 before = clock_nanoseconds();
    sched_yield();
    if (clock_nanoseconds() - before > lost_slice_nanoseconds) naps_left_ = 100;
  }
#endif
};

}  // namespace dyn
