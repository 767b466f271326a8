// The leading Lyapunov exponents of a field. Its tangent vectors are fields too, stepped along with it.
#pragma once

#include "kernels/analyses/exponents.hpp"
#include "kernels/field/orbit.hpp"
#include "kernels/random.hpp"

namespace dyn {

struct FieldLyapunovKeys : ExponentKeys {
  DYN_KEY(Size, longest_round);  // the steps between two orthogonalisations
  DYN_KEY(Flag, has_round_time);
  DYN_KEY(Number, round_time);  // the user's limit on that
};

template <class Settings>
struct FieldLyapunov : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;
  static constexpr Hooks hooks = field_observer | Hook::wants_vectors;
  static constexpr int count = Settings::exponents;

  double growth[count];
  double lost[count];  // the rounds in which rounding left nothing of a vector
  double rounds;
  Exponents<Settings> estimates;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(growth, lost, rounds);
    estimates.serialise(visit);
  }
  DYN_INLINE void reset(Field&) {
    fill(growth, 0.0);
    fill(lost, 0.0);
    rounds = 0;
    estimates.reset();
  }

  DYN_INLINE bool wants_vectors(u64 step) const { return step >= first(); }

  // The rounds are counted from `begin`.
  DYN_INLINE u64 due(const FieldClock& clock, u64 from) const {
    const u64 every = steps_in_round(clock);
    if (from <= first()) return first();
    return smaller(clock.steps, from + (every + this->begin % every - from % every) % every);
  }

  DYN_HOT_LOOP void visit(Field& field) {
    const bool measuring = field.n > this->begin;
    DYN_ROLLED
    for (int k = 0; k < count; ++k) {
      const double before = field.n == first() ? 0 : dot(field, k, k);
      const bool usable = before > 0 && before < infinity();
      double square = usable ? separate(field, k, before) : 0;
      const bool gone = !(square > 16 * epsilon * epsilon * before);
      if (measuring) {
        growth[k] += scalar::log(usable && gone ? epsilon * epsilon * before : usable ? square : before) / 2;
        lost[k] += gone ? 1 : 0;
      }
      if (gone) square = separate(field, k, seed(field, k));
      const Real scale = static_cast<Scalar>(1 / scalar::sqrt(square));
      change(field, k, [&](const Scalar* own, u32, const Site&) { return load(own) * scale; });
    }
    if (!measuring) return;
    rounds += 1;
    if constexpr (Exponents<Settings>::has_errors) {
      const double time = measured(field, field.n);
      if (any(estimates.block_is_over(Wide(time), Wide(measured(field, field.clock.steps))) && mask_of(1)))
        estimates.end_block(0, growth, time);
    }
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    for (int k = 0; k < count; ++k) {
      if (growth[k] < infinity() && 2 * lost[k] > rounds) growth[k] = -infinity();
    }
    if (field.team.leads())
      estimates.store(field.context, 0, outcome, growth, measured(field, field.clock.steps));
  }

 private:
  // A given time becomes steps only here, since dt can be scanned.
  static DYN_INLINE u64 steps_in_round(const FieldClock& clock) {
    if constexpr (!Settings::has_round_time) return Settings::longest_round;
    return static_cast<u64>(
        larger(smaller(Settings::round_time() / clock.dt, double{Settings::longest_round}), 1.0));
  }

  // The vectors line up over the transient's second half, or its last 10,000 steps.
  DYN_INLINE u64 first() const {
    return this->begin - smaller(this->begin, larger<u64>(this->begin / 2, 10'000));
  }
  DYN_INLINE double measured(const Field& field, u64 step) const {
    return field.clock.elapsed(step) - field.clock.elapsed(this->begin);
  }

  // In double precision, whose range holds the squares.
  static DYN_INLINE double dot(Field& field, int j, int k) {
    return field.sum([&](const Site& site) {
      Wide total = 0.0;
      unrolled<System::dimension>([&](auto v) {
        total = fma(widen(load(field.array(1 + j, v.value) + site.offset)),
                    widen(load(field.array(1 + k, v.value) + site.offset)), total);
      });
      return total;
    });
  }

  template <class F>
  static DYN_INLINE void change(Field& field, int k, F&& value_of) {
    Grid::each(field.team, [&](const Site& site) {
      unrolled<System::dimension>([&](auto v) {
        Scalar* own = field.array(1 + k, v.value) + site.offset;
        store(value_of(own, v.value, site), own);
      });
    });
    field.team.sync();
  }

  // These two return the square of the vector's length.
  static DYN_INLINE double seed(Field& field, int k) {
    change(field, k, [&](const Scalar*, u32 variable, const Site& site) {
      Real moves[System::dimension];
      field.evaluate(site, DYN_FUNCTION(System::is_free), moves);
      return moves[variable] * from_lanes([&](int i) {
               return unit_interval(
                          philox(k * System::dimension + variable, Grid::number(site) + i, 0).first) -
                      Scalar(0.5);
             });
    });
    return dot(field, k, k);
  }

  // After heavy cancellation, what is left is no longer orthogonal, so it is done again.
  static DYN_INLINE double separate(Field& field, int k, double square) {
    DYN_ROLLED
    for (int round = 0; k > 0 && round < 2; ++round) {
      DYN_ROLLED
      for (int j = 0; j < k; ++j) {
        const Real share = static_cast<Scalar>(dot(field, j, k));
        change(field, k, [&](const Scalar* own, u32 variable, const Site& site) {
          return fma(-share, load(field.array(1 + j, variable) + site.offset), load(own));
        });
      }
      const double before = square;
      square = dot(field, k, k);
      if (square > before / 1024) break;
    }
    return square;
  }
};

}  // namespace dyn
