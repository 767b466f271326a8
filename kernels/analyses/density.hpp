// Counts the states of a bundle in each cell of a grid.
#pragma once

#include "kernels/analyses/grid.hpp"

namespace dyn {

// The accumulators are the counts and, for a flow, the number of states that were measured.
template <class Settings>
struct Density : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr u64 cells = Settings::cells;
  static constexpr bool skips_repeats = true;
  // A block counts in shared memory where the grid fits and the bundle fills it. The host's step
  // budget keeps those 32-bit counts from wrapping, but only a map has one state for each step.
  static constexpr bool tiled =
      DYN_GPU && Settings::measured < 0 && cells <= 7680 && System::bundle_points >= block_threads / 2;

  static constexpr bool of_flow = Settings::measured >= 0;

  Wide measured;

  template <class Visitor>
  DYN_INLINE void fields(Visitor& visit) {
    if constexpr (of_flow) visit(measured);
  }
  DYN_INLINE void reset(const Here&) { measured = 0.0; }

  template <class Course>
  DYN_INLINE void set_course(const Course& course, const Wide& after) {
    due_ = course.intervals_in(course.length) - course.intervals_in(after);
  }

  // The points that a failed orbit did not reach lie outside, where it is known how many they are.
  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if constexpr (of_flow) {
      const double due = lane(due_, index);
      const double count =
          !outcome.whole && due < 0x1p53 ? larger(lane(measured, index), due) : lane(measured, index);
      merge_sum(context.bundle[index] + Settings::measured, static_cast<u64>(count));
    }
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    if constexpr (of_flow) measured = select(live, measured + Wide(1.0), measured);
    Grid<Settings>{}.for_each_cell(seen.value, live, [&](int index, u32 cell) {
      if constexpr (tiled) {
        merge_sum(tile() + cell, 1U);
      } else {
        merge_sum(context.bundle[index] + Settings::counts + cell, 1ULL);
      }
    });
  }

  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live,
                                   const Wide& times) {
    Grid<Settings>{}.for_each_cell(seen.value, live, [&](int index, u32 cell) {
      merge_sum(context.bundle[index] + Settings::counts + cell, static_cast<u64>(lane(times, index)));
    });
  }

  static DYN_INLINE void finish_bundle(const Launch& launch, const Team& team, const u64* words, u64 bundle) {
    u64* density = reinterpret_cast<u64*>(launch.results[Settings::density_result]) + bundle * cells;
    u64* outside = reinterpret_cast<u64*>(launch.results[Settings::density_outside_result]) + bundle;
    if (team.rank == 0)
      *outside = of_flow ? words[larger<i64>(Settings::measured, 0)]
                         : u64{System::bundle_points} * (System::steps - Settings::begin);
    Team::sync();
    u64 inside = 0;
    for (u64 i = team.rank; i < cells; i += team.size) {
      density[i] = words[Settings::counts + i];
      inside += density[i];
    }
    merge_sum(outside, 0 - inside);
  }

#if DYN_GPU
  static DYN_INLINE u32* tile() {
    __shared__ u32 counts[tiled ? cells : 1];
    return counts;
  }
  static DYN_INLINE void open_tile() {
    if constexpr (tiled) {
      for (u32 i = threadIdx.x; i < cells; i += blockDim.x) tile()[i] = 0;
    }
  }
  static DYN_INLINE void close_tile(u64* words) {
    for (u32 i = threadIdx.x; i < cells; i += blockDim.x) {
      if (tile()[i] != 0) merge_sum(words + Settings::counts + i, tile()[i]);
    }
  }
#else
  static u32* tile();
#endif

 private:
  Wide due_;
};

}  // namespace dyn
