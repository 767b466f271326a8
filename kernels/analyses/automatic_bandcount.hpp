// The bandcount without given bins. Cycles count by their periods. For other orbits there are two lower
// bounds, of which the larger holds: the bands that an orbit visits in turn, and the groups that certain gaps
// set apart.
#pragma once

#include "kernels/analyses/grid.hpp"
#include "kernels/bands/clusters.hpp"
#include "kernels/bands/rhythm.hpp"

namespace dyn {

struct AutomaticBandcountKeys : FrameKeys {
  DYN_KEY(Flag, in_turn);  // each point on the grid decides the next, so bands visited in turn cannot overlap
  DYN_KEY(Offset, marks);
  DYN_KEY(Offset, cycles);
  DYN_KEY(Count, cycle_slots);
  // A word each.
  DYN_KEY(Offset, survived);
  DYN_KEY(Offset, suspicion);
  DYN_KEY(Offset, bands_in_turn);
  DYN_KEY(Offset, aperiodic_states);
  DYN_KEY(Result, bandcount_result);
};

template <class Settings>
struct AutomaticBandcount : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr int rank = Settings::rank;
  static constexpr Hooks hooks = accumulator | keeps_state | Hook::set_course | Hook::conclude | Hook::bulky;

  Rhythm<Settings> rhythm;
  Wide inside;      // points within the ranges
  Real lap_points;  // those of them in the cycle's first lap
  Real signature;   // that lap's farthest reach in one direction, which tells cycles apart

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    rhythm.serialise(visit);
    visit(inside, lap_points, signature);
  }

  DYN_INLINE void reset(const Here&) {
    rhythm = {};
    inside = 0.0;
    lap_points = Real(0);
    signature = Real(-infinity());
  }

  DYN_COLD void attach(const Here& context) {
    for (int index = 0; index < lane_count; ++index) {
      const Frame<Settings> frame(context.bundle[index]);
      DYN_UNROLL
      for (int i = 0; i < rank; ++i) {
        set_lane(from_[i], index, frame.from[i]);
        set_lane(bins_[i], index, frame.bins[i]);
        set_lane(ruler_.per_width[i], index, 1 / frame.width[i]);
        set_lane(ruler_.noise[i], index, frame.noise[i]);
      }
    }
    Settings::circumference(context.constant, nullptr, Moment{}, ruler_.circumference);
    if constexpr (!System::is_flow) {
      start_ = static_cast<double>(Settings::begin());
      length_ = static_cast<double>(System::steps() - Settings::begin());
      block_ends_ = length_ * rhythm.end_of_block();
    }
  }

  template <class Course>
  DYN_INLINE void set_course(const Course& course, const Wide& after) {
    start_ = course.time(after);
    length_ = course.length - after;
    block_ends_ = length_ * rhythm.end_of_block();
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    Real x[rank], place[rank];
    Mask on_grid = both(live, within_ranges<Settings>(seen.value));
    Real number = Real(0), state = Real(0);
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      x[i] = seen.value[Settings::observable(i)];
      place[i] = (x[i] - from_[i]) * ruler_.per_width[i];
      state = state + place[i];
      // Only an orbit that will diverge is far outside.
      on_grid = both(on_grid, abs(place[i] - Real(0.5)) < Real(0.501));
      number =
          fma(number, bins_[i], floor(lesser(greater(place[i], Real(0)) * bins_[i], bins_[i] - Real(1))));
    }
    // The points of a cycle are bands, however few they are.
    Scalar states[lane_count];
    spill(state, states);
    const Mask solid = rhythm.on_short_cycle();
    for_each_cell(truncate(select(on_grid, number, Real(0))), on_grid, [&](int index, u32 cell) {
      merge_or(reinterpret_cast<u32*>(context.bundle[index] + Settings::marks()) + cell,
               is_set(solid, index) ? all_marks : mark_of(states[index]));
    });
    inside = select(on_grid, inside + Wide(1.0), inside);

    const Wide elapsed = abs(seen.at.time - start_);
    for (Mask moves_on = live; any(moves_on = both(moves_on, elapsed > block_ends_));) {
      rhythm.next_block(ruler_, x, moves_on);
      block_ends_ = length_ * rhythm.end_of_block();
    }
    const Mask in_lap = both(rhythm.add(ruler_, x, live), on_grid);
    if (!any(in_lap)) return;
    lap_points = select(in_lap, lap_points + Real(1), lap_points);
    signature = select(in_lap, greater(reach_of(place), signature), signature);
  }

  DYN_COLD void conclude(const Here& context, const Real* x, const Mask& lanes) {
    rhythm.conclude(ruler_);
    on_cycle_ = lanes && rhythm.is_cycle();
    if constexpr (!System::is_flow && System::autonomous && !System::has_source) {
      const Mask suspects = on_cycle_ && rhythm.returns.due > Real(2);
      const Mask chaotic = any(suspects) ? repels(context, x, suspects) : no_lanes();
      on_cycle_ = on_cycle_ && !chaotic;
      rhythm.repeats = rhythm.repeats || chaotic;
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (!outcome.whole) return;
    u64* words = context.bundle[index];
    merge_max(words + Settings::survived(), 1);
    const auto points = static_cast<u64>(lane(lap_points, index));
    if (is_set(on_cycle_, index)) {
      enter_cycle(words, index, points, 4 * lane(rhythm.residue, index));
    } else if (is_set(rhythm.shrinks_to_point(), index)) {
      enter_cycle(words, index, smaller<u64>(points, 1), lane(rhythm.distance_to_point(), index));
    } else {
      const auto states = static_cast<u64>(lane(inside, index));
      merge_sum(words + Settings::aperiodic_states(),
                is_set(rhythm.repeats, index) ? smaller<u64>(states, 1) : states);
      // A cycle of 3 to 255 states that rounding has made shows next to nothing of the attractor.
      const Mask trapped = rhythm.is_cycle() && rhythm.returns.due < Real(256);
      const Suspicion suspicion = is_set(trapped || rhythm.drifts_one_way(), index) ? in_any_case
                                  : is_set(rhythm.drifts(), index)                  ? if_several_bands
                                                                                    : no_suspicion;
      merge_max(words + Settings::suspicion(), suspicion);
      if (is_set(inside == rhythm.taken, index))
        merge_max(words + Settings::bands_in_turn(), static_cast<u64>(lane(rhythm.bands_in_turn(), index)));
    }
  }

  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64* words, u64 bundle) {
    u64 bands = points_of_cycles(words + Settings::cycles());
    if (words[Settings::aperiodic_states()] != 0) {
      const Frame<Settings> frame(words);
      const Clusters<Settings> clusters(frame, reinterpret_cast<const u32*>(words + Settings::marks()), team);
      const u64 states = larger(words[Settings::aperiodic_states()], clusters.marks());
      // A few states can still show a few bands, though not for certain.
      const auto at_most = [&](u32 usual) { return static_cast<u32>(smaller<u64>(usual, states / 8 + 2)); };
      const u32 likely = clusters.count(at_most(states_for_likely_gap));
      const u32 certain = likely > 1 ? clusters.count(at_most(states_for_certain_gap)) : likely;
      bands = larger(larger<u64>(bands, larger(certain, 1U)), words[Settings::bands_in_turn()]);
      const bool suspect = words[Settings::suspicion()] >= (bands > 1 ? if_several_bands : in_any_case);
      // In doubt are a likely gap that is not certain, and fewer than 120 states plus 40 for each band.
      if (likely > bands || states < (3 + bands) * states_for_certain_gap || suspect)
        Analysis<Settings>::doubt_bundle(launch, team, bundle, doubt_unclear_bands);
    }
    if (team.rank == 0) {
      reinterpret_cast<i32*>(launch.results[Settings::bandcount_result])[bundle] =
          words[Settings::survived()] != 0 ? static_cast<i32>(bands) : -1;
    }
  }

 private:
  // When the count is in doubt. A torus that is slowly filled in is right once its arcs have met.
  enum Suspicion : u64 { no_suspicion, if_several_bands, in_any_case };

  Real from_[rank], bins_[rank];
  Ruler<rank> ruler_;
  Wide start_, length_, block_ends_;
  Mask on_cycle_;

  // Rounding puts a map's chaotic orbit on a cycle too, but one that a neighbouring orbit leaves.
  DYN_INLINE Mask repels(const Here& context, const Real* x, const Mask& lanes) const {
    Real orbits[2][System::dimension], ends[2][rank];
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) {
      orbits[0][i] = x[i];
      orbits[1][i] = x[i] * Real(1 - 64 * epsilon * (2 - i % 2));
    }
    DYN_ROLLED
    for (int k = 0; k < 2; ++k) {
      DYN_ROLLED
      for (int step = 0; step < 1024; ++step) System::step(context.constant, orbits[k], Moment{}, orbits[k]);
      const Seen seen(context, orbits[k], Moment{});
      for (int i = 0; i < rank; ++i) ends[k][i] = seen.value[Settings::observable(i)];
    }
    return lanes && !(ruler_.template distance<Settings>(ends[0], ends[1]) == Real(0));
  }

  // Within (-1, 1). An angle counts by its distance from a fixed one, which does not jump.
  static DYN_INLINE Real reach_of(const Real (&place)[rank]) {
    Real sum = Real(0);
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      const Real apart = abs(place[i] - Real(Scalar(0.382)));
      const Real term = Settings::is_angle(i) != 0 ? lesser(apart, Real(1) - apart) : place[i];
      sum = fma(Real(generic_component(0, i) / rank), term, sum);
    }
    return sum;
  }

  // A bundle's cycles lie on a ring of slots, at places that follow from their signatures and periods. Each
  // orbit fills as many slots as it is unsure of, so all orbits on one cycle make one unbroken run.
  DYN_INLINE void enter_cycle(u64* words, int index, u64 points, double error) const {
    if (points == 0) return;
    const auto slots = static_cast<i64>(Settings::cycle_slots());
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) error += lane(ruler_.noise[i] * ruler_.per_width[i], index) / rank;
    const double centre = (lane(signature, index) / 2 + 0.618034 * static_cast<double>(points) + 1) * slots;
    const double margin = smaller(error, 0.25) * slots / 2;
    for (auto slot = static_cast<i64>(centre - margin); slot <= static_cast<i64>(centre + margin); ++slot)
      merge_max(words + Settings::cycles() + slot % slots, points);
  }

  static DYN_INLINE u64 points_of_cycles(const u64* ring) {
    const auto slots = static_cast<i64>(Settings::cycle_slots());
    i64 start = 0;
    while (start < slots - 1 && ring[start] != 0) ++start;
    u64 sum = 0, run = 0;
    for (i64 i = 1; i <= slots; ++i) {
      const u64 points = ring[(start + i) % slots];
      sum += points == 0 ? run : 0;
      run = points == 0 ? 0 : larger(run, points);
    }
    return sum + run;
  }
};

}  // namespace dyn
