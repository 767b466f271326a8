// A solution over one step, as a polynomial in the share `theta` of the step.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

template <int N, int Degree>
struct Dense {
  Real start[N], change[N];
  Real bend[Degree - 1][N];  // These terms vanish at both ends.

  // Exactly start + change at theta = 1.
  DYN_INLINE void at(const Real& theta, Real* out) const {
    const Real rest = Real(1) - theta;
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      Real inner = bend[1][i];
      if constexpr (Degree == 4) inner = fma(rest, bend[2][i], inner);
      out[i] = fma(theta, fma(rest, fma(theta, inner, bend[0][i]), change[i]), start[i]);
    }
  }

  DYN_INLINE Dense<1, Degree> of_one(int i) const {
    Dense<1, Degree> one;
    one.start[0] = start[i];
    one.change[0] = change[i];
    DYN_UNROLL_STAGES
    for (int k = 0; k < Degree - 1; ++k) one.bend[k][0] = bend[k][i];
    return one;
  }

  DYN_INLINE void take_where(const Mask& lanes, const Dense& other) {
    copy_where(lanes, other.start, start);
    copy_where(lanes, other.change, change);
    DYN_UNROLL_STAGES
    for (int k = 0; k < Degree - 1; ++k) copy_where(lanes, other.bend[k], bend[k]);
  }

  DYN_INLINE void at_end(Real* out) const {
    DYN_UNROLL
    for (int i = 0; i < N; ++i) out[i] = start[i] + change[i];
  }
};

// What a method makes of one step.
template <int N, int Degree>
struct Trial : Dense<N, Degree> {
  Real error[N];
  Real end_slope[N];
  Real fused_end[N];  // of explicit methods: start + change, in one operation less
};

}  // namespace dyn
