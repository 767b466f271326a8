// An axis's value from its index. Only exactly rounded operations are used, so the host, which writes
// the coordinates, and every back end get the same bits.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// from + (to - from) * index / intervals, with the numerator in twice the precision: the ends are exact,
// a range symmetric about zero has symmetric values, and a narrow range keeps its order.
DYN_INLINE double linear_value(double from, double to, u64 intervals, u64 index) {
  if (index == 0) return from;
  if (index == intervals) return to;
  const auto m = static_cast<double>(intervals);
  const auto i = static_cast<double>(index);
  const double a = from * (m - i);
  const double b = to * i;
  const double sum = a + b;
  const double b_in_sum = sum - a;
  const double rest =
      ((a - (sum - b_in_sum)) + (b - b_in_sum)) + (scalar::fma(from, m - i, -a) + scalar::fma(to, i, -b));
  const double quotient = sum / m;
  return quotient + (scalar::fma(-quotient, m, sum) + rest) / m;
}

// from * ratio^index. `factors` holds `from`, then ratio^(2^k) for each bit of the index, each as
// (high part, low part, binary exponent).
DYN_INLINE double geometric_value(const double* factors, double to, u64 intervals, u64 index) {
  if (index == intervals && index != 0) return to;
  double high = factors[0];
  double low = factors[1];
  double exponent = factors[2];
  for (const double* factor = factors + 3; index != 0; index >>= 1, factor += 3) {
    if ((index & 1) == 0) continue;
    const double product = high * factor[0];
    low = scalar::fma(high, factor[0], -product) + (high * factor[1] + low * factor[0]);
    high = product;
    exponent += factor[2];
  }
  return scalar::ldexp(high + low, static_cast<int>(exponent));
}

}  // namespace dyn
