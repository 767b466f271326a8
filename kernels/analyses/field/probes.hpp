// A PDE's last field at chosen positions.
#pragma once

#include "kernels/analyses/field/final.hpp"

namespace dyn {

struct FieldProbeKeys {
  DYN_KEY(Size, probes);
  DYN_KEY(Size, coordinates);
  // Probe by probe. With finite differences, they are measured in spacings from the first site.
  DYN_KEY(ExactTerms, positions);
  DYN_KEY(Number, margin);  // how far outside a probe may lie, as a share of a cell
  DYN_KEY(Result, probes_result);
};

template <class Settings>
struct FieldProbes : FinalAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  static constexpr int count = System::observables;

  DYN_COLD void finish(Field& field, Outcome& outcome) {
    Wide positions[Settings::probes * Settings::coordinates];
    Settings::positions(field.context.input, field.context.point, positions);
    if (outcome.whole) field.template take_means<System::observe_means>();
    auto* results =
        field.context.template result<Scalar>(Settings::probes_result, 0, Settings::probes * count);
    DYN_ROLLED
    for (int probe = 0; probe < Settings::probes; ++probe) {
      double seen[count];
      fill(seen, not_a_number());
      if (outcome.whole) measure(field, positions + probe * Settings::coordinates, seen);
      for (int k = 0; k < count && field.team.leads(); ++k)
        results[probe * count + k] = outcome.stored(seen[k]);
    }
  }

 private:
  static DYN_INLINE void measure(Field& field, const Wide* position, double (&seen)[count]) {
    if constexpr (OnMesh<System>) {
      field.at_position(position, Settings::margin(), [&](const Site& site) {
        Real values[count];
        field.evaluate(site, DYN_FUNCTION(System::observe), values);
        unrolled<count>([&](auto k) { seen[k.value] = lane(values[k.value], 0); });
      });
    } else if (field.team.leads()) {
      const Cubic rows = Settings::coordinates == 1 ? Cubic{0, 0, 1} : cubic_at<1>(lane(position[0], 0));
      const Cubic columns = cubic_at<2>(lane(position[Settings::coordinates - 1], 0));
      if (rows.sites != 0 && columns.sites != 0) interpolate(field, rows, columns, seen);
    }
  }

  // The sites along an axis through which a probe's cubic goes.
  struct Cubic {
    int first;
    double offset;  // of the probe from the first
    int sites;      // 0 if the probe lies outside

    DYN_INLINE double weight(int site) const {
      double product = 1;
      for (int other = 0; other < sites; ++other)
        product *= other == site ? 1 : (offset - other) / (site - other);
      return product;
    }
  };

  template <int Axis>
  static DYN_INLINE Cubic cubic_at(double index) {
    constexpr bool periodic = System::edge(Axis) == edge_periodic;
    constexpr int intervals = System::shape(Axis) - (periodic ? 0 : 1);
    if (!(index >= -Settings::margin() && index <= intervals + Settings::margin())) return {0, 0, 0};
    const double nearest = scalar::floor(index + 0.5);
    if (scalar::abs(index - nearest) <= Settings::margin()) return {static_cast<int>(nearest), 0, 1};
    const int centred = static_cast<int>(index) - 1;
    const int first = periodic ? centred : smaller(larger(centred, 0), intervals - 3);
    return {first, index - first, 4};
  }

  static DYN_INLINE void interpolate(Field& field, const Cubic& rows, const Cubic& columns,
                                     double (&seen)[count]) {
    using Grid = Sites<System>;
    fill(seen, 0.0);
    DYN_ROLLED
    for (int i = 0; i < rows.sites * columns.sites; ++i) {
      const int row = (rows.first + i / columns.sites + System::shape(1)) % System::shape(1);
      const int column = (columns.first + i % columns.sites + Grid::columns) % Grid::columns;
      const double weight = rows.weight(i / columns.sites) * columns.weight(i % columns.sites);
      Real values[count];
      field.evaluate(Grid::at(Grid::offset_of(0, row, column - column % lane_count)),
                     DYN_FUNCTION(System::observe), values);
      unrolled<count>([&](auto k) { seen[k.value] += weight * lane(values[k.value], column % lane_count); });
    }
  }
};

}  // namespace dyn
