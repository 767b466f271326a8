// Minimum, maximum and mean over a field's sites and measured samples.
#pragma once

#include "kernels/analyses/statistics.hpp"
#include "kernels/field/orbit.hpp"

namespace dyn {

template <class Settings>
struct FieldStatistics : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;
  static constexpr Hooks hooks = field_observer | Hook::pause;
  static constexpr int count = System::observables;

  Real least[count], most[count];  // Each thread has its own, until a pause.
  double total[count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(least, most, total);
  }
  DYN_INLINE void reset(Field&) {
    fill(least, Real(infinity()));
    fill(most, Real(-infinity()));
    fill(total, 0.0);
  }

  DYN_INLINE u64 due(const FieldClock& clock, u64 from) const {
    return clock.sample_from(larger(from, this->begin + 1));
  }

  DYN_HOT_LOOP void visit(Field& field) {
    field.template take_means<System::observe_means>();
    unrolled<count>([&](auto k) { measure<decltype(k)::value>(field); });
  }

  DYN_INLINE void pause(Field& field) {
    const auto largest = [&](const Real& values) { return Real(static_cast<Scalar>(field.largest(values))); };
    unrolled<count>([&](auto k) {
      least[k.value] = Real(0) - largest(-least[k.value]);
      most[k.value] = largest(most[k.value]);
    });
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    if (!field.team.leads()) return;
    const double values = static_cast<double>(field.clock.samples_after(this->begin)) * Grid::count;
    unrolled<count>([&](auto k) {
      store_statistics<Settings>(field.context, 0, k.value, outcome, lane(least[k.value], 0),
                                 lane(most[k.value], 0), total[k.value] / values, 0);
    });
  }

 private:
  template <int K>
  DYN_INLINE void measure(Field& field) {
    Real low = least[K], high = most[K];
    if constexpr (Field::counts_bits && K < System::dimension) {
      const double ones = field.count_ones(K);
      low = lesser(Real(ones == Grid::count ? 1 : 0), low);
      high = greater(Real(ones != 0 ? 1 : 0), high);
      total[K] += ones;
    } else {
      const auto see = [&](const Site& site) {
        Real seen[count];
        field.evaluate(site, DYN_FUNCTION(System::observe), seen);
        low = select(both(Grid::valid(site), seen[K] < low), seen[K], low);
        high = select(both(Grid::valid(site), seen[K] > high), seen[K], high);
        return seen[K];
      };
      // A sum over a mesh does not visit its nodes.
      if constexpr (OnMesh<System>) Grid::each(field.team, see);
      total[K] += field.sum(see);
    }
    least[K] = low;
    most[K] = high;
  }
};

}  // namespace dyn
