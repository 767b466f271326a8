// Chooses adaptive steps. It needs powers only roughly, and takes them without library functions, which
// is faster and makes the same choices on every back end.
#pragma once

#include "kernels/flow/step.hpp"

namespace dyn {

// Within 0.01, for a positive argument.
DYN_INLINE Real rough_log2(const Real& value) {
  Int exponent = 0;
  const Real fraction = value * take_exponent(value, exponent) - Real(1);
  return fma(fraction, fma(Real(-0.3448), fraction, Real(1.3448)), narrow(widen(exponent)));
}

// Within 0.3%, for a small argument.
DYN_INLINE Real rough_exp2(const Real& value) {
  const Real whole = floor(value);
  const Real fraction = value - whole;
  return fma(fraction, fma(Real(0.3435), fraction, Real(0.6565)), Real(1)) *
         from_exponent_field(truncate(whole + Real(exponent_bias)));
}

template <class System>
struct StepControl {
  Real size;
  Real last_log_error;  // Remembering it damps the swings of a step at its stability limit.
  Tolerance<System> tolerances;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(size, last_log_error);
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
    last_log_error = Real(-10);
  }

  // After a trial of `tried`. A step that was shortened from outside, or cut, says little about a longer one.
  DYN_INLINE void update(const Real& tried, const Real& error, const Mask& accepted, const Mask& shortened,
                         const Mask& lanes) {
    const Real log_error = select(is_finite(error), rough_log2(error + Real(1e-9)), Real(100));
    constexpr Scalar memory = 0.04;
    const Real wish = fma(log_error, Real(0.75 * memory - 1.0 / System::Method::error_order),
                          fma(select(accepted, last_log_error, Real(0)), Real(memory), Real(-0.15)));
    const Real proposed = tried * rough_exp2(lesser(greater(wish, Real(-3)), Real(2.3)));
    size = select(lanes && !(accepted && shortened && wish > Real(0)), proposed, size);
    last_log_error = select(accepted, greater(log_error, Real(-13)), last_log_error);
  }
};

}  // namespace dyn
