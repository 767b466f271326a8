// Chooses adaptive steps.
#pragma once

#include "kernels/flow/step.hpp"

namespace dyn {

template <class System>
struct StepControl {
  Real size;
  Int last_log_error;  // Remembering it damps the swings of a step at its stability limit.
  Tolerance<System> tolerances;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Real logarithm = narrow(widen(last_log_error)) * Real(1.0 / log_units(1));
    visit(size, logarithm);
    last_log_error = truncate(logarithm * Real(log_units(1)));
    tolerances.serialise(visit);
  }

  // A hundredth of the time in which the state would change by its own size.
  DYN_INLINE void reset(const Course& course, const Real (&x)[System::dimension], const Real* slope) {
    tolerances.reset(x);
    Real extent = Real(1);
    Real speed = Real(0);
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) {
      // Without an atol, a variable that starts at 0 tells nothing.
      const Real floor = Tolerance<System>::has_atol(i) ? Tolerance<System>::atol(i)
                                                        : select(x[i] == Real(0), Real(infinity()), Real(0));
      const Real tolerance = fma(Real(System::rtol()), abs(x[i]), floor);
      extent = greater(abs(x[i]) / tolerance, extent);
      speed = greater(abs(slope[i]) / tolerance, speed);
    }
    const Real length = narrow(course.length);
    size = lesser(greater(Real(0.01) * extent / speed, Real(1e-9) * length), Real(1e-3) * length);
    last_log_error = Int(log_units(-10));
  }

  // After a trial of `tried`. A step that was shortened from outside, or cut, says little about a longer one.
  DYN_INLINE void update(const Real& tried, const Real& error, const Mask& accepted, const Mask& shortened,
                         const Mask& lanes) {
    const Int log_error = greater(rough_log2(error), Int(log_units(-30)));
    // Near 0, rough_exp2() rises 1.44 times too fast, and falls half as fast as that.
    constexpr double gain = 0.7;
    constexpr double memory = System::Method::is_series ? 0 : 0.04;
    const Int sum = log_error * Int(log_units(gain * (0.75 * memory - 1.0 / System::Method::error_order))) +
                    select(accepted, last_log_error, Int(0)) * Int(log_units(gain * memory));
    const Int wish = (sum >> Int(log_bits)) - Int(log_units(gain * 0.15));
    // What a series fails on is seldom smooth, so its order is no guide then.
    const Int most =
        select(System::Method::is_series ? accepted : all_lanes(), Int(log_units(2.3)), Int(log_units(-0.8)));
    const Int factor = greater(lesser(lesser(wish, wish + wish), most), Int(log_units(-3)));
    size = select(lanes && !(accepted && shortened && wish > Int(0)), tried * rough_exp2(factor), size);
    last_log_error = select(accepted, greater(log_error, Int(log_units(-13))), last_log_error);
  }
};

}  // namespace dyn
