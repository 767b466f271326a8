// Whole fields, or all their agents, at chosen steps: the last samples, or snapshots spread over the measured
// orbit.
#pragma once

#include "kernels/field/orbit.hpp"

namespace dyn {

struct FieldRecordKeys {
  DYN_KEY(Count, count);
  DYN_KEY(Count, sites);     // the first so many are stored
  DYN_KEY(Size, width);      // the values for each
  DYN_KEY(Flag, of_agents);  // which then stand in for the sites
  DYN_KEY(Flag, spread);     // snapshots, as opposed to the last samples
  DYN_KEY(Flag, whole_numbers);
  DYN_KEY(Size, stored_bytes);
  DYN_KEY(Result, values_result);
  DYN_KEY(Result, times_result);
};

// Both ends are included; a lone one is the last step.
struct Spread {
  u64 first, last, count;

  DYN_INLINE u64 step(u64 index) const {
    if (count == 1) return last;
    const u64 span = last - first;
    return first + span / (count - 1) * index + (span % (count - 1) * index + (count - 1) / 2) / (count - 1);
  }
};

template <class Settings>
struct FieldRecords : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;
  using Stored = Either<Settings::stored_bytes == 1, u8, Either<Settings::whole_numbers, i32, Scalar>>;
  using Settings::count;
  static constexpr Hooks hooks = field_observer;

  u64 taken;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(taken);
  }
  DYN_INLINE void reset(Field& field) { taken = first_index(field.clock); }

  DYN_INLINE u64 due(const FieldClock& clock, u64) const {
    return taken < count() ? step_of(clock, taken) : never;
  }

  DYN_COLD void visit(Field& field) {
    field.template take_means<System::observe_means>();
    for (; taken < count() && step_of(field.clock, taken) == field.n; ++taken) {
      Stored* values = row(field) + taken * field_values();
      if constexpr (Settings::of_agents) {
        for (u64 i = field.team.rank(); i < field_values(); i += field.team.size())
          values[i] = stored(field.colony.value(i / Settings::width, i % Settings::width));
      } else {
        store_sites(field, values);
      }
      if (field.team.leads()) store_time(field, taken, field.clock.time(field.n));
    }
    field.team.sync();
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    const u64 missing = outcome.whole ? first_index(field.clock) : count();
    for (u64 i = field.team.rank(); i < missing * field_values(); i += field.team.size())
      row(field)[i] = stored(not_a_number());
    for (u64 i = field.team.rank(); i < missing; i += field.team.size()) store_time(field, i, not_a_number());
  }

 private:
  static DYN_INLINE void store_sites(Field& field, Stored* values) {
    Grid::each(field.team, [&](const Site& site) {
      if (Grid::number(site) >= Settings::sites()) return;
      Real seen[System::observables];
      field.evaluate(site, DYN_FUNCTION(System::observe), seen);
      for_each_lane(Grid::valid(site), [&](int index) {
        if (Grid::number(site) + index >= Settings::sites()) return;
        unrolled<System::observables>([&](auto k) {
          values[u64{Grid::number(site) + index} * System::observables + k.value] =
              stored(lane(seen[k.value], index));
        });
      });
    });
  }

  static DYN_INLINE u64 field_values() { return Settings::sites() * Settings::width; }
  DYN_INLINE u64 first_index(const FieldClock& clock) const {
    return Settings::spread ? 0 : count() - smaller(count(), clock.samples_after(this->begin));
  }
  DYN_INLINE u64 step_of(const FieldClock& clock, u64 index) const {
    return Settings::spread ? Spread{this->begin, clock.steps, count()}.step(index)
                            : clock.steps - (count() - 1 - index) * clock.every;
  }

  static DYN_INLINE Stored stored(double value) {
    if constexpr (Settings::whole_numbers)
      return scalar::abs(value) < 0x1p31 ? static_cast<Stored>(value) : 0;
    return static_cast<Stored>(scalar::abs(value) >= 0 ? value : not_a_number());
  }
  static DYN_INLINE Stored* row(const Field& field) {
    return field.context.template result<Stored>(Settings::values_result, 0, count() * field_values());
  }
  static DYN_INLINE void store_time(const Field& field, u64 index, double time) {
    if constexpr (Settings::times_result >= 0)
      field.context.template result<double>(Settings::times_result, 0, count())[index] = time;
  }
};

}  // namespace dyn
