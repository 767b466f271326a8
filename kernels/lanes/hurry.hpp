// On a GPU, each exponential, sine and division in double precision has a branch for extreme arguments. Those
// keep the compiler from overlapping neighbouring ones, and from loading their coefficients once for all. So
// a generated function first runs in a *hurry*, which takes the usual way everywhere and only notes whether
// that was right. If not, it runs again with care. The bits are the same either way.
#pragma once

#include "kernels/lanes.hpp"

#if DYN_GPU
namespace dyn {

namespace apart {
DYN_APART double divide(double a, double b) { return a / b; }
}  // namespace apart

class Hurry {
 public:
  DYN_INLINE bool was_right() const { return right_; }

  DYN_INLINE double exp(double a) {
    constexpr float limit =
        4.1917929649353027F;  // the upper half of 708.4, where results leave the normal range
    right_ &= size_of(a) < limit;
    const double copy = hidden_copy(a);
    __builtin_assume(size_of(copy) < limit);
    return ::exp(copy);
  }

  DYN_INLINE double sin(double a) { return ::sin(as_small_angle(a)); }
  DYN_INLINE double cos(double a) { return ::cos(as_small_angle(a)); }
  DYN_INLINE void sin_cos(double a, double& sine, double& cosine) {
    ::sincos(as_small_angle(a), &sine, &cosine);
  }

  // Newton's method gives the reciprocal. Its start is made odd, or that of 2 - ulp would be rounded wrongly.
  DYN_INLINE double divide(double a, double b) {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
    inverse = __hiloint2double(__double2hiint(inverse), 1);
    const double error = fma(-b, inverse, 1.0);
    inverse = fma(inverse, fma(error, error, error), inverse);
    inverse = fma(inverse, fma(-b, inverse, 1.0), inverse);
    right_ &= size_of(a) < size_of(0x1p500) & (size_of(a) > size_of(0x1p-500) | is_zero(a));
    return divide_by(a, b, inverse);
  }

  // As the function of that name.
  DYN_INLINE double divide_by(double a, double b, double inverse) {
    const double rough = a * inverse;
    right_ &= size_of(rough) < size_of(0x1p400) & (size_of(rough) > size_of(0x1p-400) | is_zero(a));
    return ::copysign(fma(fma(-rough, b, a), inverse, rough), rough);
  }

 private:
  bool right_ = true;

  // A double's upper half, read as a float, keeps its order.
  static DYN_INLINE float size_of(double a) { return ::fabsf(__int_as_float(__double2hiint(a))); }
  static DYN_INLINE bool is_zero(double a) {
    return ((__double2hiint(a) & 0x7fffffff) | __double2loint(a)) == 0;
  }

  // What the compiler is told to assume of the copy, it must not conclude of the original.
  static DYN_INLINE double hidden_copy(double a) {
    double copy;
    asm("mov.f64 %0, %1;" : "=d"(copy) : "d"(a));
    return copy;
  }

  DYN_INLINE double as_small_angle(double a) {
    right_ &= size_of(a) < size_of(0x1p31);
    const double copy = hidden_copy(a);
    __builtin_assume(::fabs(copy) != infinity());
    __builtin_assume(!(::fabs(copy) >= 0x1p31));
    return copy;
  }
};

}  // namespace dyn
#endif
