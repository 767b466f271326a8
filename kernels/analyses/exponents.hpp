// What all ways of finding Lyapunov exponents do with the growth that they have measured.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct ExponentKeys {
  DYN_KEY(Size, exponents);
  DYN_KEY(Flag, whole_spectrum);
  DYN_KEY(Flag, last_from_volume);
  DYN_KEY(Number, log_of_base);
  DYN_KEY(Result, lyapunov_result);
  DYN_KEY(Result, lyapunov_error_result);
  DYN_KEY(Result, kaplan_yorke_result);
};

// `growth` holds the logarithms of the vectors' growth; with `last_from_volume`, its last entry is that of a
// volume instead.
template <class Settings>
struct Exponents {
  static constexpr int count = Settings::exponents;
  static constexpr bool has_errors = Settings::lyapunov_error_result >= 0;
  static constexpr int blocks = 32;
  using Growth = double[count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (has_errors) visit(sums_.growth, sums_.time, sums_.gg, sums_.gt, sums_.tt, sums_.blocks);
  }
  DYN_INLINE void reset() { sums_ = {}; }

  // Of a map: the end of the block that holds the step after `step`.
  static DYN_INLINE u64 next_mark(u64 step) {
    const u64 length = (Settings::System::steps() - Settings::begin() + blocks - 1) / blocks;
    const u64 begin = Settings::begin();
    return step < begin ? begin + length : step + length - (step - begin) % length;
  }

  // Of a flow.
  DYN_INLINE Mask block_is_over(const Wide& time, const Wide& duration) const {
    const Wide rate = Wide(double{blocks}) / duration;
    return floor(time * rate) > floor(sums_.time * rate);
  }

  // Both arguments count from the start of measuring.
  DYN_INLINE void end_block(int index, Growth& growth, double time) {
    separate_last(growth);
    add_block(index, growth, time);
  }

  template <class Here>
  DYN_INLINE void store(const Here& context, int index, Outcome& outcome, Growth& growth, double duration) {
    separate_last(growth);
    bool known = true;
    Growth error;
    if constexpr (has_errors) add_block(index, growth, duration);
    DYN_UNROLL_VECTORS
    for (int k = 0; k < count; ++k) {
      known = known && growth[k] < infinity();
      error[k] = error_of(index, k, growth[k] / duration);
    }
    if (!known && outcome.whole) outcome.status = status_gave_up;
    sort_descending(growth, error);

    const auto store_row = [&](int id, const Growth& values) {
      Scalar* row = context.template result<Scalar>(id, index, count);
      DYN_UNROLL_VECTORS
      for (int k = 0; k < count; ++k)
        row[k] = outcome.stored(known ? values[k] / (duration * Settings::log_of_base()) : not_a_number());
    };
    store_row(Settings::lyapunov_result, growth);
    if constexpr (has_errors) store_row(Settings::lyapunov_error_result, error);
    if constexpr (Settings::kaplan_yorke_result >= 0) {
      *context.template result<Scalar>(Settings::kaplan_yorke_result, index) =
          outcome.stored(known ? kaplan_yorke(growth) : not_a_number());
    }
    const bool brief = growth[0] > no_growth && growth[0] < 100;
    const bool noisy = scalar::abs(growth[0]) > no_growth && error[0] > scalar::abs(growth[0]) / 20;
    if (outcome.whole && known && (brief || noisy)) outcome.doubts |= bit_of(doubt_exponents);
  }

 private:
  // A vector along a cycle or a torus changes its length by less than this, however long the orbit.
  static constexpr double no_growth = 5;

  // Over the blocks so far, each with its growth g and time t.
  struct Sums {
    Wide growth[count], time, gg[count], gt[count], tt, blocks;
  };
  Either<has_errors, Sums, Absent> sums_;

  static DYN_INLINE void separate_last(Growth& growth) {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < count - 1 && Settings::last_from_volume; ++k)
      growth[count - 1] = growth[k] == -infinity() ? growth[k] : growth[count - 1] - growth[k];
  }

  DYN_INLINE void add_block(int index, const Growth& growth, double time) {
    const auto add = [&](Wide& sum, double term) { set_lane(sum, index, lane(sum, index) + term); };
    const double t = time - lane(sums_.time, index);
    if (!(t > 0)) return;
    DYN_UNROLL_VECTORS
    for (int k = 0; k < count; ++k) {
      const double g = growth[k] - lane(sums_.growth[k], index);
      add(sums_.gg[k], g * g);
      add(sums_.gt[k], g * t);
      set_lane(sums_.growth[k], index, growth[k]);
    }
    add(sums_.tt, t * t);
    add(sums_.blocks, 1);
    set_lane(sums_.time, index, time);
  }

  // The standard error of the whole growth, from the blocks' scatter about its rate.
  DYN_INLINE double error_of(int index, int k, double rate) const {
    if constexpr (has_errors) {
      const double number = lane(sums_.blocks, index);
      const double scatter =
          lane(sums_.gg[k], index) - rate * (2 * lane(sums_.gt[k], index) - rate * lane(sums_.tt, index));
      return number < 2 ? not_a_number() : scalar::sqrt(larger(scatter, 0.0) * number / (number - 1));
    }
    return 0;
  }

  static DYN_INLINE void sort_descending(Growth& values, Growth& companions) {
    DYN_UNROLL_VECTORS
    for (int round = 1; round < count; ++round) {
      DYN_UNROLL_VECTORS
      for (int i = 1; i < count; ++i) {
        if (!(values[i - 1] < values[i])) continue;
        exchange(values[i - 1], values[i]);
        exchange(companions[i - 1], companions[i]);
      }
    }
  }

  static DYN_INLINE double kaplan_yorke(const Growth& growth) {
    // A limit cycle's zero exponent comes out a little below zero as often as above.
    const bool neutral = count > 1 && growth[0] > -no_growth && growth[count > 1 ? 1 : 0] < -10 * no_growth;
    double sum = 0;
    for (int k = 0; k < count; ++k) {
      const double term = k == 0 && neutral ? larger(growth[0], 0.0) : growth[k];
      if (sum + term < 0) return k - sum / term;
      sum += term;
    }
    return Settings::whole_spectrum ? count : not_a_number();
  }
};

}  // namespace dyn
