// Runs one field for one slice, from step to step at which an analysis wants to see it.
#pragma once

#include "kernels/field/bits.hpp"
#include "kernels/field/dense.hpp"
#include "kernels/orbit/analysis.hpp"
#include "kernels/orbit/record.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

constexpr u64 never = ~0ULL;

// Finite elements, whose sizes are arguments; see kernels/elements.
template <class System>
concept OnMesh = requires {
  System::element_order;
};
template <class System>
struct ElementField;
template <class System>
struct AgentField;  // see kernels/agents/field.hpp

template <class System>
using FieldOf = Either<OnMesh<System>, ElementField<System>,
                       Either<System::has_agents, AgentField<System>,
                              Either<System::sliced, BitField<System>, DenseField<System>>>>;

// An analysis of fields derives from this. All threads of the team call each hook, and only the leader stores
// results that are single numbers.
template <class Settings>
struct FieldAnalysis : Settings {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;

  // Doubles for arrays: in the orbit's record, and for use within a hook.
  static constexpr u64 kept_values = 0;
  static constexpr u64 scratch_values = 0;
  double* kept;
  double* scratch;
  u64 begin;  // the last step that it does not measure
};

template <class System, class... Member>
class FieldOrbit {
  using Field = FieldOf<System>;
  using Cell = typename Field::Cell;
  static DYN_INLINE constexpr u64 state_values() {
    if constexpr (OnMesh<System>) {
      return Field::state_values();
    } else {
      return (u64{Field::state_cells} * sizeof(Cell) + 7) / 8;
    }
  }
  static DYN_INLINE constexpr u64 buffer_bytes() {
    if constexpr (OnMesh<System>) {
      return Field::work_bytes();
    } else {
      const u64 cells = u64{Field::buffers} * Field::state_cells + Network<System>::cells();
      return (cells * sizeof(Cell) + 255) / 256 * 256;
    }
  }
  static constexpr u64 partial_values = (Sites<System>::chunks + 31) / 32 * 32;
  static constexpr bool on_chip = DYN_GPU && !OnMesh<System> && !System::spans_device &&
                                  Tiles<System>::depth == 0 &&
                                  buffer_bytes() + 8 * partial_values <= on_chip_bytes;

  static constexpr u64 scratch_values() {
    u64 most = 0;
    ((most = larger(most, Member::scratch_values)), ...);
    return (most + 31) / 32 * 32;
  }

 public:
  static DYN_INLINE u64 work_bytes() {
    return (on_chip ? 0 : buffer_bytes() + 8 * partial_values) + 8 * scratch_values();
  }

  // The record begins with single numbers. Then come the state, as it lies in memory, the analyses'
  // arrays, and any agents.
  static DYN_INLINE u32 head_values() {
    FieldOrbit orbit;
    RecordVisitor<Transfer::count> counter{nullptr, no_lanes()};
    orbit.serialise(counter);
    return counter.position;
  }
  static DYN_INLINE u32 record_values() {
    u32 values = head_values() + static_cast<u32>((state_values() + ... + Member::kept_values));
    if constexpr (System::has_agents) values += Field::colony_values();
    return values;
  }

  // Returns whether the unit is unfinished. It takes some steps if `may_step`, however late it is.
  DYN_INLINE bool run(const Launch& launch, FieldTeam<System>& team, u32 slot, u8* work, u64 deadline,
                      bool may_step) {
    double* record = launch.records + u64{slot} * record_values();
    auto* saved = reinterpret_cast<Cell*>(record + head_values());
    u8* memory = memory_for_state(work);
    double* kept = record + head_values() + state_values();
    each([&](auto& analysis) {
      analysis.kept = kept;
      analysis.scratch =
          reinterpret_cast<double*>(work + (on_chip ? 0 : buffer_bytes() + 8 * partial_values));
      kept += analysis.kept_values;
    });
    bool fresh = launch.fresh != 0;
    place_in_line_ = 0;
    if (!fresh) transfer<Transfer::load>(record, all_lanes());

    for (bool carried = false;; fresh = true) {
      Context<System> context(launch);
      u32 slots[lane_count];
      fill(slots, slot);
      context.move_to(slots, Wide(place_in_line_));
      Field field(context, team, reinterpret_cast<double*>(memory + buffer_bytes()),
                  reinterpret_cast<Cell*>(memory));
      if constexpr (System::has_agents) field.colony = {kept};
      bool possible = set_clock(field);
      field.take_fixed_means();
      if (!fresh || carried) copy_state(team, saved, field.array(0, 0));
      if (fresh) {
        carried ? field.take_over() : field.start();
        if constexpr (System::has_agents) possible = field.has_all_agents() && possible;
        each([&](auto& analysis) { analysis.reset(field); });
      } else {
        field.n = step_;
        field.passes = passes_;
      }
      const Status status = possible ? advance(field, fresh, deadline, may_step) : status_gave_up;
      analyses_.template each<Hook::pause>([&](auto& analysis, auto) { analysis.pause(field); });
      const bool goes_on =
          status == status_not_computed || place_in_line_ + 1 < static_cast<double>(points_in_unit<System>());
      if (goes_on) copy_state(team, field.array(0, 0), saved);
      if (status == status_not_computed) {
        step_ = field.n;
        passes_ = field.passes;
        share_done_ = static_cast<double>(field.n) / static_cast<double>(field.clock.steps);
        if (team.leads()) transfer<Transfer::save>(record, mask_of(1));
        return true;
      }
      Outcome outcome(status);
      each([&](auto& analysis) { analysis.finish(field, outcome); });
      if (team.leads())
        *context.template result<u8>(System::status_result, 0) = outcome.status | outcome.doubts;
      team.sync();
      if (!System::carried || !goes_on) return false;
      place_in_line_ += 1;
      carried = outcome.whole;
    }
  }

 private:
  static constexpr u64 bound_steps = 512;

  double place_in_line_, share_done_;
  u64 step_, passes_;
  AnalysisList<Member...> analyses_;

  template <class F>
  DYN_INLINE void each(F&& visit) {
    analyses_.all([&](auto& analysis, auto) { visit(analysis); });
  }

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(place_in_line_, share_done_, step_, passes_);
    each([&](auto& analysis) { analysis.serialise(visit); });
  }

  template <Transfer Direction>
  DYN_INLINE void transfer(double* record, const Mask& lanes) {
    double* records[lane_count];
    fill(records, record);
    RecordVisitor<Direction> visitor{records, lanes};
    serialise(visitor);
  }

  static DYN_INLINE u8* memory_for_state(u8* work) {
#if DYN_GPU
    if constexpr (on_chip) {
      __shared__ __align__(16) u8 shared[buffer_bytes() + 8 * partial_values];
      return shared;
    }
#endif
    return work;
  }

  static DYN_INLINE void copy_state(FieldTeam<System>& team, const Cell* from, Cell* to) {
    if constexpr (OnMesh<System>) {
      for (u32 i = team.rank(); i < state_values(); i += team.size()) to[i] = from[i];
    } else {
      team.template each<Field::state_cells>([&](u32 i) { to[i] = from[i]; });
    }
    team.sync();
  }

  // Times that depend on parameters can be checked only here.
  DYN_INLINE bool set_clock(Field& field) {
    const Context<System>& context = field.context;
    FieldClock& clock = field.clock;
    Wide times[4];
    System::course(context.input, context.point, times);
    clock = {lane(times[0], 0), lane(times[1], 0), lane(times[2], 0), 1, 1};
    const double every = lane(times[3], 0) / clock.dt;
    bool possible =
        clock.dt > 0 && clock.length > 0 && clock.length < 0x1p53 * clock.dt && every > 0 && every < 0x1p53;
    if (possible) {
      clock.steps = larger<u64>(clock.step_at(clock.length), 1);
      clock.every = larger<u64>(static_cast<u64>(scalar::floor(every + 0.5)), 1);
    }
    each([&](auto& analysis) {
      analysis.transient(context.input, context.point, times);
      possible = possible && lane(times[0], 0) < clock.length;
      analysis.begin = possible ? smaller(clock.step_at(lane(times[0], 0)), clock.steps - 1) : 0;
    });
    return possible;
  }

  DYN_INLINE Status advance(Field& field, bool fresh, u64 deadline, bool may_step) {
    const FieldClock& clock = field.clock;
    for (u64 from = fresh ? 0 : field.n + 1;; from = field.n + 1) {
      const u64 between_pauses = System::pause_steps() - 1;
      u64 stop = smaller(clock.steps, (from + between_pauses) & ~between_pauses);
      bool vectors = false;
      u64 visit = never;
      each([&](auto& analysis) { visit = smaller(visit, analysis.due(clock, from)); });
      analyses_.template each<Hook::wants_vectors>(
          [&](auto& analysis, auto) { vectors = vectors || analysis.wants_vectors(field.n); });
      stop = smaller(stop, visit);
      field.advance(stop, vectors ? Field::layers : 1);
      if constexpr (OnMesh<System>) {
        if (field.failure != 0) return static_cast<Status>(field.failure);
      }
      // Past the bound, a whole number would not fit a result.
      const bool tested = (stop != 0 && stop % bound_steps == 0) || stop == clock.steps ||
                          (System::integer_cells && stop == visit);
      if (tested && !field.bounded()) return status_diverged;
      // If an analysis stops the orbit, this becomes its last step, at which others may want to see it.
      for (bool again = true; again;) {
        each([&](auto& analysis) {
          if (analysis.due(clock, from) == stop) analysis.visit(field);
        });
        again = stop != clock.steps && any(analyses_.stopped_lanes());
        if (again) field.clock.end_at(stop);
      }
      if (stop == clock.steps) return status_ok;
      const bool may_pause = stop == 0 ? !may_step : (stop & between_pauses) == 0;
      if (may_pause && field.team.any(field.team.leads() && clock_nanoseconds() >= deadline))
        return status_not_computed;
    }
  }
};

}  // namespace dyn
