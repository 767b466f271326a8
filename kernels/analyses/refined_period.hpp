// A map's period, checked by Newton's method: the cycle that the orbit seems to be on is solved for, reduced
// to its least period, and tested for stability.
#pragma once

#include "kernels/analyses/lap.hpp"
#include "kernels/analyses/period.hpp"

namespace dyn {

template <class Settings>
struct RefinedPeriod : Period<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int dimension = System::dimension;

  DYN_COLD void conclude(const Here& context, const Real* end, const Mask& lanes) {
    Period<Settings>::conclude(context, end, lanes);
    const Mask periodic = lanes && this->period > Real(0);
    multiplier_ = Real(not_a_number());
    unstable_ = no_lanes();
    if (!any(periodic)) return;
    Lap<Settings> lap;
    Real limit[dimension];
    this->find_tolerance(context, limit);
    // Norms mix the variables, so each is measured in the unit in which its tolerance is the same.
    if constexpr (Period<Settings>::relative) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        const Real size = limit[i] * Real(1 / Settings::exact_tolerance());
        Int exponent = 0;
        lap.unit[i] = select(size > Real(sizeof(Scalar) == 4 ? 1e-30 : 1e-290),
                             Real(1) / take_exponent(size, exponent), Real(1));
      }
    }
    Search search{
        .x = {}, .open = periodic, .solved = no_lanes(), .longest_step = infinity(), .accuracy = Real(0)};
    copy(this->reference, search.x);
    DYN_ROLLED
    for (int round = 0; round < 16 && any(search.open); ++round) {
      lap.take(context, search.x, select(search.open, this->period, Real(0)));
      Real residual[dimension];
      difference(context, lap.end, search.x, residual);
      for_each_lane(search.open, [&](int index) { improve(search, lap, residual, index, round == 0); });
    }
    const Mask shortened = reduce(context, search, lap, limit);
    if (!any(shortened)) return;
    lap.take(context, search.x, select(shortened, this->period, Real(0)));
    for_each_lane(shortened, [&](int index) {
      set_lane(multiplier_, index, lap.multiplier(index, lane(this->period, index)).value);
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    Period<Settings>::finish(context, index, outcome);
    if (outcome.whole && is_set(unstable_, index)) outcome.status = status_unstable_cycle;
    *context.template result<Scalar>(Settings::multiplier_result, index) =
        outcome.stored(outcome.whole ? lane(multiplier_, index) : 0);
  }

 private:
  struct Search {
    Real x[dimension];
    Mask open, solved;
    Wide longest_step;
    Real accuracy;
  };

  Real multiplier_;
  Mask unstable_;

  // One step of Newton's method. A lane gives up, and keeps the plain answer, where the cycle is neutral or
  // the steps do not shrink, as beside a border.
  DYN_INLINE void improve(Search& search, const Lap<Settings>& lap, const Real (&residual)[dimension],
                          int index, bool first) {
    const Mask own = mask_of(1ULL << index);
    const double period = lane(this->period, index);
    const Multiplier multiplier = lap.multiplier(index, period);
    if (first) set_lane(multiplier_, index, multiplier.value);
    search.open = search.open && !own;
    if (!multiplier.stable() && !multiplier.unstable()) return;

    const Matrix<dimension> derivative = lap.matrix(index);
    double step[1][dimension];
    double gap = 0;
    for (int i = 0; i < dimension; ++i) {
      step[0][i] = lane(residual[i], index) / lane(lap.unit[i], index);
      gap = larger(gap, scalar::abs(step[0][i]));
    }
    derivative.shifted(-lap.scaled(1, index), 1).solve(step);
    double length = 0;
    for (int i = 0; i < dimension; ++i) length += scalar::abs(step[0][i]);

    // Towards a cycle at zero, rounding shrinks along with the state.
    const double rounding =
        4 * epsilon * larger<double>(lane(lap.extent, index), Settings::exact_tolerance());
    if (gap == 0 || gap <= rounding * period * larger(lap.scaled(derivative.norm(), index), 1.0)) {
      search.solved = search.solved || own;
      if (multiplier.unstable()) unstable_ = unstable_ || own;
      set_lane(multiplier_, index, multiplier.value);
      set_lane(search.accuracy, index,
               length < infinity() && multiplier.stable() ? 4 * length + rounding : 0);
    } else if (length < lane(search.longest_step, index)) {
      search.open = search.open || own;
      set_lane(search.longest_step, index, 0.75 * length);
      for (int i = 0; i < dimension; ++i)
        set_lane(search.x[i], index, lane(search.x[i], index) + step[0][i] * lane(lap.unit[i], index));
    }
  }

  // Returns the lanes whose cycle closes after a divisor of its period.
  DYN_INLINE Mask reduce(const Here& context, const Search& search, const Lap<Settings>& lap,
                         Real (&limit)[dimension]) {
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) limit[i] = greater(search.accuracy * lap.unit[i], limit[i]);
    Real x[dimension];
    copy(search.x, x);
    Mask shortened = no_lanes();
    for (Real steps = Real(1);; steps = steps + Real(1)) {
      const Mask open = search.solved && steps + steps <= this->period;
      if (!any(open)) return shortened;
      apply_map(context, x, Moment{});
      Mask closes = open && close_together(context, x, search.x, limit);
      if (!any(closes)) continue;
      closes = closes && mod(this->period, steps) == Real(0);
      closes = this->keeps_returning(context, search.x, x, steps, this->period, limit, closes);
      this->period = select(closes, steps, this->period);
      shortened = shortened || closes;
    }
  }
};

}  // namespace dyn
