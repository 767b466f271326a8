// A solution over one step, as a polynomial in the share `theta` of the step.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

template <int N, int Degree>
struct Dense {
  Real start[N], end[N];
  Real change[N];            // end - start, but without the rounding of the end
  Real bend[Degree - 1][N];  // These terms vanish at both ends.

  // Exactly the start at 0, and the end at 1.
  DYN_INLINE void at(const Real& theta, Real* out) const {
    const Real rest = Real(1) - theta;
    const Mask at_end = theta == Real(1);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      Real inner = bend[1][i];
      if constexpr (Degree == 4) inner = fma(rest, bend[2][i], inner);
      out[i] =
          select(at_end, end[i], fma(theta, fma(rest, fma(theta, inner, bend[0][i]), change[i]), start[i]));
    }
  }

  // The derivative by theta.
  DYN_INLINE Real rate(int i, const Real& theta) const {
    const Real rest = Real(1) - theta;
    Real rate =
        fma(theta * fma(Real(-3), theta, Real(2)), bend[1][i], fma(rest - theta, bend[0][i], change[i]));
    if constexpr (Degree == 4) rate = fma(Real(2) * theta * rest * (rest - theta), bend[2][i], rate);
    return rate;
  }

  // The same curve, of which the part up to `cut` is now the whole.
  DYN_INLINE Dense up_to(const Real& cut) const {
    Dense part = *this;
    at(cut, part.end);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      part.change[i] = part.end[i] - start[i];
      part.bend[0][i] = fma(cut, rate(i, Real(0)), -part.change[i]);
      part.bend[1][i] = fma(-cut, rate(i, cut), part.change[i]) - part.bend[0][i];
      if constexpr (Degree == 4) part.bend[2][i] = (cut * cut) * (cut * cut) * bend[2][i];
    }
    return part;
  }

  DYN_INLINE Dense<1, Degree> of_one(int i) const {
    Dense<1, Degree> one;
    one.start[0] = start[i];
    one.end[0] = end[i];
    one.change[0] = change[i];
    DYN_UNROLL_STAGES
    for (int k = 0; k < Degree - 1; ++k) one.bend[k][0] = bend[k][i];
    return one;
  }

  DYN_INLINE void take_where(const Mask& lanes, const Dense& other) {
    copy_where(lanes, other.start, start);
    copy_where(lanes, other.end, end);
    copy_where(lanes, other.change, change);
    DYN_UNROLL_STAGES
    for (int k = 0; k < Degree - 1; ++k) copy_where(lanes, other.bend[k], bend[k]);
  }
};

// What a method makes of one step.
template <int N, int Degree>
struct Trial : Dense<N, Degree> {
  Real error[N];
  Real end_slope[N];

  // Hermite's cubic over a step of `h`, once the change and the slope at the end are set.
  DYN_INLINE void bend_to_slopes(int i, const Real& h, const Real& first_slope) {
    this->bend[0][i] = fma(h, first_slope, -this->change[i]);
    this->bend[1][i] = fma(-h, end_slope[i], this->change[i]) - this->bend[0][i];
  }
};

}  // namespace dyn
