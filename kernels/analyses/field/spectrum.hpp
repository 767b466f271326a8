// The spatial power spectrum, averaged over snapshots. In more than one dimension it is summed over shells.
#pragma once

#include "kernels/analyses/field/records.hpp"

namespace dyn {

struct FieldSpectrumKeys {
  DYN_KEY(Count, count);  // of snapshots
  DYN_KEY(Size, shells);
  DYN_KEY(ExactTerms, units);  // for each axis, the wavenumber of one wave along it
  DYN_KEY(Result, spectrum_result);
};

template <class Settings>
struct FieldSpectrum : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;
  static constexpr Hooks hooks = field_observer;
  static constexpr u32 shells = Settings::shells;
  static constexpr u32 longest_axis = larger(System::shape(0), larger(System::shape(1), System::shape(2)));
  static constexpr u64 kept_values = u64{shells} * System::observables;
  static constexpr u64 scratch_values = 4 * u64{Grid::count} + 2 * longest_axis;

  u64 taken;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(taken);
  }
  DYN_INLINE void reset(Field& field) {
    taken = 0;
    field.team.template each<kept_values>([&](u32 i) { this->kept[i] = 0; });
    field.team.sync();
  }

  // The first is left out, as it is not a measured state.
  DYN_INLINE u64 due(const FieldClock& clock, u64) const {
    return taken < snapshots(clock) ? Spread{this->begin, clock.steps, snapshots(clock) + 1}.step(taken + 1)
                                    : never;
  }

  DYN_COLD void visit(Field& field) {
    field.template take_means<System::observe_means>();
    DYN_ROLLED
    for (int k = 0; k < System::observables; ++k) {
      auto* values = reinterpret_cast<Complex*>(this->scratch);
      Grid::each(field.team, [&](const Site& site) {
        Real seen[System::observables];
        field.evaluate(site, DYN_FUNCTION(System::observe), seen);
        for_each_lane(Grid::valid(site), [&](int i) {
          values[Grid::number(site) + i] = {lane(seen[k], i) / double{Grid::count}, 0};
        });
      });
      Complex* spare = values + Grid::count;
      unrolled<System::rank>(
          [&](auto axis) { transform<2 - decltype(axis)::value>(field.team, values, spare); });
      add_shells(field, values, k);
    }
    ++taken;
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    double* row = field.context.template result<double>(Settings::spectrum_result, 0, kept_values);
    field.team.template each<kept_values>([&](u32 i) {
      row[i] =
          outcome.whole && this->kept[i] >= 0 ? this->kept[i] / static_cast<double>(taken) : not_a_number();
    });
  }

 private:
  struct Complex {
    double re, im;
  };

  DYN_INLINE u64 snapshots(const FieldClock& clock) const {
    return smaller<u64>(Settings::count(), clock.steps - this->begin);
  }

  // Stockham's fast Fourier transform along one axis, with a pass for each prime factor of its size.
  template <int Axis>
  DYN_INLINE void transform(FieldTeam<System>& team, Complex*& values, Complex*& spare) const {
    constexpr u32 size = System::shape(Axis);
    constexpr u32 stride = Axis == 2 ? 1 : Axis == 1 ? Grid::columns : Grid::columns * System::shape(1);
    auto* roots = reinterpret_cast<Complex*>(this->scratch) + 2 * u64{Grid::count};
    team.template each<size>([&](u32 i) {
      const double angle = -6.283185307179586 * i / size;
      roots[i] = {scalar::cos(angle), scalar::sin(angle)};
    });
    team.sync();
    DYN_ROLLED
    for (u32 done = 1, factor = 2; done < size; done *= factor) {
      while (size / done % factor != 0) ++factor;
      const u32 apart = size / factor;
      team.template each<Grid::count>([&](u32 place) {
        const u32 index = place / stride % size;
        const Complex* line = values + (place - index * stride);
        const u32 within = index % (done * factor);
        const u32 first = index / (done * factor) * done + within % done;
        Complex total{0, 0};
        for (u32 term = 0, root = 0; term < factor; ++term, root = (root + within * (apart / done)) % size) {
          const Complex value = line[(first + term * apart) * stride];
          total.re += value.re * roots[root].re - value.im * roots[root].im;
          total.im += value.re * roots[root].im + value.im * roots[root].re;
        }
        spare[place] = total;
      });
      team.sync();
      exchange(values, spare);
    }
  }

  // A shell holds the modes whose wavenumber rounds to it, in units of the longest side's lowest.
  DYN_INLINE void add_shells(Field& field, const Complex* modes, int k) const {
    Wide units[3];
    Settings::units(field.context.input, field.context.point, units);
    const auto along = [&](int axis, u32 mode) {
      return lane(units[axis], 0) * smaller(mode, System::shape(axis) - mode);
    };
    field.team.template each<shells>([&](u32 shell) {
      double power = 0;
      for (u32 row = 0; row < Grid::rows; ++row) {
        const double first = along(0, row / System::shape(1));
        const double second = along(1, row % System::shape(1));
        const double across = first * first + second * second;
        const double inner = shell == 0 ? 0 : (shell - 0.5) * (shell - 0.5);
        const double from = scalar::sqrt(larger(inner - across, 0.0)) / lane(units[2], 0);
        for (u32 mode = static_cast<u32>(from); 2 * mode <= Grid::columns; ++mode) {
          const double square = across + along(2, mode) * along(2, mode);
          if (square >= (shell + 0.5) * (shell + 0.5)) break;
          // A real field's mode has the power of its mirror image.
          const Complex& value = modes[row * Grid::columns + mode];
          if (square >= inner)
            power += (mode == 0 || 2 * mode == Grid::columns ? 1 : 2) *
                     (value.re * value.re + value.im * value.im);
        }
      }
      this->kept[shell * System::observables + k] += power;
    });
    field.team.sync();
  }
};

}  // namespace dyn
