// Counts the states of a bundle in each cell of a grid.
#pragma once

#include "kernels/analyses/counters.hpp"
#include "kernels/analyses/grid.hpp"

namespace dyn {

struct DensityKeys : GridKeys {
  DYN_KEY(Offset, counts);
  DYN_KEY(Offset, measured);      // for a flow: the states that were
  DYN_KEY(Count, bundle_states);  // for a map, their number is known beforehand
  // On a GPU.
  DYN_KEY(Size, tile_room);      // for the cells that a block counts in its own memory; 0 if it does not
  DYN_KEY(Flag, caches_counts);  // otherwise, whether it keeps there the cells that it hits most
  DYN_KEY(Result, density_result);
  DYN_KEY(Result, density_outside_result);
};

template <class Settings>
struct Density : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr bool of_flow = System::is_flow;
  static constexpr bool tiled = Settings::tile_room > 0;
  static constexpr Hooks hooks = accumulator | keeps_state | Hook::observe_repeated | Hook::set_course |
                                 Hook::open_tile | Hook::close_tile | when(tiled, Hook::tiled);

  Grid<Settings> grid;
  Wide measured;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (of_flow) visit(measured);
  }
  DYN_INLINE void reset(const Here&) { measured = 0.0; }
  DYN_INLINE void attach(const Here& context) { grid.attach(context); }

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
      merge_sum(context.bundle[index] + Settings::measured(), static_cast<u64>(count));
    }
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    if constexpr (of_flow) measured = select(live, measured + Wide(1.0), measured);
    Mask inside = live;
    const Int cell = grid.cell(seen.value, inside);
    Counters::count(context, Settings::counts(), cell, inside);
  }

  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live,
                                   const Wide& times) {
    Mask inside = live;
    const Int cells_met = grid.cell(seen.value, inside);
    for_each_cell(cells_met, inside, [&](int index, u32 cell) {
      merge_sum(context.bundle[index] + Settings::counts() + cell, static_cast<u64>(lane(times, index)));
    });
  }

  // Without results, the counts are only for another analysis.
  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64* words, u64 bundle) {
    constexpr bool stored = Settings::density_result >= 0;
    const u64 cells = Settings::cells();
    u64 share = 0;
    for (u64 i = team.rank; i < cells; i += team.size) {
      if constexpr (stored)
        reinterpret_cast<u64*>(launch.results[Settings::density_result])[bundle * cells + i] =
            words[Settings::counts() + i];
      share += words[Settings::counts() + i];
    }
    const u64 all = of_flow ? words[Settings::measured()] : Settings::bundle_states();
    const u64 outside = all - team.sum(share);
    if constexpr (stored) {
      if (team.rank == 0)
        reinterpret_cast<u64*>(launch.results[Settings::density_outside_result])[bundle] = outside;
    }
    // What a fitted grid lacks has diverged.
    if (outside > all / 20 && !Settings::any_fitted)
      Analysis<Settings>::doubt_bundle(launch, team, bundle, doubt_outside_grid);
  }

  static DYN_INLINE void open_tile() { Counters::open(Settings::cells()); }
  static DYN_INLINE void close_tile(const Launch& launch, u64* words) {
    Counters::close(launch, words + Settings::counts(), Settings::cells());
  }

 private:
#if DYN_GPU

  using Counters = Either<tiled, TileCounters<Settings::tile_room>,
                          Either<Settings::caches_counts, CachedCounters, DirectCounters>>;
#else
  using Counters = DirectCounters;
#endif

  Wide due_;
};

}  // namespace dyn
