// The period of a whole field. Its reference is the sample `longest` before the last, and a period is a
// number of samples at all of whose multiples the field is back there, within a tolerance.
#pragma once

#include "kernels/analyses/span.hpp"
#include "kernels/field/orbit.hpp"

namespace dyn {

struct FieldPeriodKeys : PeriodKeys {
  DYN_KEY(Flag, first_return_decides);
};

template <class Settings>
struct FieldPeriod : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Cell = typename Field::Cell;
  static constexpr Hooks hooks = field_observer;
  static constexpr u32 cells = System::dimension * Field::array_cells;
  static constexpr u64 kept_values = (u64{cells} * sizeof(Cell) + 7) / 8;
  static constexpr u64 longest_short = 52;  // A record's doubles hold 53 bits.

  // Bit 0 is the reference's partition into blocks, which is part of the state. Bit p says that the short
  // period p has held so far.
  u64 marks;
  // Longer periods are followed one at a time: the first return since the last such candidate failed, or 0.
  u64 candidate;
  // Each variable's largest magnitude so far, of which a relative tolerance is a share.
  double size[System::dimension];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(candidate, marks);
    if constexpr (Settings::relative) visit(size);
  }
  DYN_INLINE void reset(Field&) {
    candidate = marks = 0;
    fill(size, 0.0);
  }

  // Sizes are taken at the start and after 1, 2, 4, ... steps. That costs next to nothing, and sees a
  // variable that rises from 0 and dies away again.
  DYN_INLINE u64 due(const FieldClock& clock, u64 from) const {
    if (!fits(clock) || (Settings::first_return_decides && found() != 0)) return never;
    const u64 sample = clock.sample_from(larger(from, first(clock)));
    if (!Settings::relative || from > first(clock)) return sample;
    u64 early = smaller<u64>(from, 1);
    while (early < from) early *= 2;
    return smaller(early, sample);
  }

  DYN_COLD void visit(Field& field) {
    if constexpr (Settings::relative) measure(field);
    const FieldClock& clock = field.clock;
    if (field.n < first(clock)) return;
    Cell* reference = reinterpret_cast<Cell*>(this->kept);
    if (field.n == first(clock)) {
      const Cell* state = field.array(0, 0);
      field.team.template each<cells>([&](u32 i) { reference[i] = state[i]; });
      marks = field.passes & 1;
      field.team.sync();
      return;
    }
    const u64 sample = (field.n - first(clock)) / clock.every;
    if (!differs(field, reference) && (marks & 1) == (field.passes & 1)) {
      if (sample <= longest_short) marks |= 1ULL << sample;
      if (sample > longest_short && candidate == 0) candidate = sample;
    } else if (field.n != clock.steps || !clock.ends_short()) {  // A short last step comes too early to tell.
      for (u64 period = 1; (marks >> period) != 0; ++period) {
        if (sample % period == 0) marks &= ~(1ULL << period);
      }
      if (candidate != 0 && sample % candidate == 0) candidate = 0;
    }
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    if (!field.team.leads()) return;
    const int period = !outcome.whole ? -1 : !fits(field.clock) ? -2 : static_cast<int>(found());
    *field.context.template result<i32>(Settings::period_result, 0) = period;
    if constexpr (Settings::period_time_result >= 0) {
      *field.context.template result<double>(Settings::period_time_result, 0) =
          period > 0 ? static_cast<double>(period * field.clock.every) * field.clock.dt : not_a_number();
    }
  }

 private:
  // The shortest period that has held so far, or 0.
  DYN_INLINE u64 found() const {
    for (u64 period = 1; (marks >> period) != 0 && period != candidate; ++period) {
      if ((marks >> period & 1) != 0) return period;
    }
    return candidate;
  }

  DYN_INLINE void measure(Field& field) {
    unrolled<System::dimension>([&](auto v) {
      Real most = Real(0);
      Sites<System>::each(field.team, [&](const Site& site) {
        const Real own = abs(load(field.array(0, v.value) + site.offset));
        most = select(both(Sites<System>::valid(site), own > most), own, most);
      });
      size[v.value] = larger(size[v.value], field.largest(most));
    });
  }

  static DYN_INLINE bool fits(const FieldClock& clock) {
    return static_cast<double>(clock.every) * static_cast<double>(Settings::longest()) <=
           static_cast<double>(clock.steps);
  }
  static DYN_INLINE u64 first(const FieldClock& clock) {
    return clock.steps - Settings::longest() * clock.every;
  }

  DYN_INLINE bool differs(Field& field, const Cell* reference) const {
    const Cell* state = field.array(0, 0);
    if constexpr (Field::counts_bits) {
      bool changed = false;
      field.team.template each<cells>([&](u32 i) { changed = changed || reference[i] != state[i]; });
      return field.team.any(changed);
    } else {
      return field.anywhere([&](const Site& site) {
        Real circumference[System::dimension];
        System::circumferences(field.context.constant, nullptr, Moment{}, circumference);
        Mask close = all_lanes();
        unrolled<System::dimension>([&](auto v) {
          const u32 at = v.value * Field::array_cells + site.offset;
          Real gap = abs(load(state + at) - load(reference + at));
          if (System::is_angle(v.value)) gap = lesser(circumference[v.value] - gap, gap);
          Real allowed = Real(Settings::tolerance());
          if constexpr (Settings::relative) {
            allowed = System::is_angle(v.value)
                          ? allowed * circumference[v.value]
                          : Real(static_cast<Scalar>(Settings::exact_tolerance() * size[v.value]));
          }
          close = both(close, gap <= allowed);
        });
        return !close;
      });
    }
  }
};

}  // namespace dyn
