// Runs one group of lanes for one slice: starts or loads its orbits, advances them, stores the results
// of those that end and saves the rest.
#pragma once

#include "kernels/orbit/analysis.hpp"
#include "kernels/orbit/record.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

template <class Orbit>
struct Group {
  using System = typename Orbit::System;
  static constexpr bool carried = System::carried;
  static constexpr u32 own_values = 2;  // in the record, before the orbit's

  Orbit orbit;
  Wide place_in_line;
  Wide share_done;  // of the orbit; only the host reads it

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(place_in_line, share_done);
    orbit.serialise(visit);
  }

  static DYN_INLINE u32 record_values() {
    Group group;
    RecordVisitor<Transfer::count> counter{nullptr, no_lanes()};
    group.serialise(counter);
    if constexpr (System::has_history) return System::History::record_values(counter.position);
    return counter.position;
  }

  // Lanes outside `present` must repeat a slot of the group. Returns the lanes left unfinished.
  // Only the last pass has results for each point.
  template <bool LastPass>
  DYN_INLINE Mask run(const Launch& launch, u32 record_stride, const u32* slots, Mask present, bool fresh,
                      Slice& slice) {
    double* records[lane_count];
    for (int i = 0; i < lane_count; ++i)
      records[i] = launch.records + static_cast<u64>(slots[i]) * record_stride;
    if (fresh) {
      place_in_line = 0.0;
      fill(orbit.x, Real(0));
    } else {
      transfer<Transfer::load>(records, present);
      crew::all(true);  // None may save before all have loaded.
    }
    Context<System> context(launch);
    if constexpr (System::has_history) {
      context.history = &orbit.history;
      orbit.history.attach(records, record_stride);
      orbit.history.begin_launch(launch, slots[0], fresh);
    }
    Mask carry_on = no_lanes();
    while (true) {
      context.move_to(slots, place_in_line);
      if constexpr (System::has_history) orbit.history.present = present;
      if (fresh) orbit.start(context, carry_on);
      orbit.analyses.template each<Hook::attach>([&](auto& analysis, auto) { analysis.attach(context); });
      orbit.advance(context, present, slice);
      orbit.analyses.template each<Hook::detach>([&](auto& analysis, auto) { analysis.detach(context); });

      // The lanes of a carried sweep go on to their next points together.
      const Mask running = present && orbit.running();
      if (carried && any(running)) break;
      finish<LastPass>(context, present && !running);
      if constexpr (!carried) {
        present = running;
        break;
      }
      present = present && place_in_line < Wide(static_cast<double>(System::line_points() - 1));
      if (!any(present)) break;
      place_in_line = select(present, place_in_line + Wide(1.0), place_in_line);
      carry_on = orbit.whole();
      fresh = true;
    }
    share_done = orbit.share_done();
    if (!any(present)) return present;
    transfer<Transfer::save>(records, present);
    if constexpr (System::has_history) orbit.history.pause();
    return present;
  }

 private:
  template <Transfer Direction>
  DYN_COLD void transfer(double* const* records, const Mask& lanes) {
    RecordVisitor<Direction> visitor{records, lanes};
    serialise(visitor);
  }

  template <bool LastPass>
  DYN_COLD void finish(const Context<System>& context, const Mask& ended) {
    const Mask whole = ended && orbit.whole();
    if (any(whole))
      orbit.analyses.template each<Hook::conclude>(
          [&](auto& analysis, auto) { analysis.conclude(context, orbit.x, whole); });
    for_each_lane(ended, [&](int i) {
      Outcome outcome(orbit.status(i));
      orbit.analyses.template each<Hook::finish>(
          [&](auto& analysis, auto) { analysis.finish(context, i, outcome); });
      if constexpr (LastPass && System::status_result >= 0) {
        *context.template result<u8>(System::status_result, i) = outcome.status | outcome.doubts;
      }
    });
  }
};

// What the generated source hands to the entry points. `Survey` is the orbit of a first pass, which
// only some scans need; without one it is the same type as `Main`.
template <class SurveyOrbit, class MainOrbit>
struct Program {
  using Survey = SurveyOrbit;
  using Main = MainOrbit;
  using System = typename Main::System;

  static DYN_INLINE u32 record_values() {
    return larger(Group<Survey>::record_values(), Group<Main>::record_values());
  }
  static DYN_INLINE KernelTraits traits() {
    return {record_values(), lane_count, crew::size, Main::Analyses::template any_has<Hook::tiled>,
            Main::ragged,    0,          0,          0,
            work_bytes()};
  }
  static DYN_INLINE u64 work_bytes() {
    if constexpr (System::has_history) return System::History::work_bytes();
    return 0;
  }

  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64 bundle) {
    if constexpr (System::bundle_status_result >= 0) {
      if (team.rank == 0) launch.results[System::bundle_status_result][bundle] = status_ok;
    }
    Main::Analyses::template each_type<Hook::finish_bundle>([&](auto tag) {
      decltype(tag)::Type::finish_bundle(launch, team,
                                         launch.accumulators + bundle * System::accumulator_words(), bundle);
    });
  }

  static DYN_INLINE void label(const Launch& launch, u64 row) {
    Main::Analyses::template each_type<Hook::label>(
        [&](auto tag) { decltype(tag)::Type::label(launch, accumulators_of<System>(launch, row), row); });
  }
};

}  // namespace dyn
