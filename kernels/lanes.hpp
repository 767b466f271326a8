// The lane types on which all kernels are written, and the functions of the expression language.
//
//   Real  the scan's precision      Wide  always double, for sums, counts and time
//   Int   small integers            Mask  one flag for each lane
//
// Kernels do not branch on a lane's value: they use select(), and any() for work that is rarely needed.
// lesser() and greater() are the cheapest minimum and maximum: both give their second argument if either is
// NaN.
#pragma once

#include "kernels/lanes/crew.hpp"
#include "kernels/lanes/scalar.hpp"
#include "kernels/lanes/simd.hpp"
#include "kernels/thresholds.hpp"

namespace dyn {

DYN_LIBRARY_UNARY(cbrt, u10)
DYN_LIBRARY_UNARY(exp, u10)
DYN_LIBRARY_UNARY(log, u10)
DYN_LIBRARY_UNARY(log2, u10)
DYN_LIBRARY_UNARY(log10, u10)
DYN_LIBRARY_PERIODIC(sin, u10)
DYN_LIBRARY_PERIODIC(cos, u10)
DYN_LIBRARY_SIN_COS
DYN_LIBRARY_UNARY(tan, u10)
DYN_LIBRARY_UNARY(asin, u10)
DYN_LIBRARY_UNARY(acos, u10)
DYN_LIBRARY_UNARY(atan, u10)
DYN_LIBRARY_UNARY(sinh, u10)
DYN_LIBRARY_UNARY(cosh, u10)
DYN_LIBRARY_UNARY(tanh, u10)
DYN_LIBRARY_UNARY(expm1, u10)
DYN_LIBRARY_UNARY(log1p, u10)
DYN_LIBRARY_UNARY(erf, u10)
DYN_LIBRARY_UNARY(erfc, u15)
DYN_LIBRARY_UNARY(lgamma, u10)
DYN_LIBRARY_BINARY(atan2, u10)
DYN_LIBRARY_BINARY(hypot, u05)
DYN_LIBRARY_BINARY(pow, u10)

DYN_INLINE Mask no_lanes() { return mask_of(0); }
DYN_INLINE Mask all_lanes() { return mask_of(~0ULL); }
DYN_INLINE bool is_set(const Mask& mask, int index) { return ((lane_bits(mask) >> index) & 1) != 0; }

DYN_INLINE int count_lanes(const Mask& mask) {
  return scalar::count_bits(static_cast<u32>(lane_bits(mask))) +
         scalar::count_bits(static_cast<u32>(lane_bits(mask) >> 32));
}

// For inner loops: on a GPU, && and || would branch around their second operand.
DYN_INLINE Mask both(const Mask& a, const Mask& b) { return a && b; }
DYN_INLINE Mask either(const Mask& a, const Mask& b) { return a || b; }

template <class F>
DYN_INLINE void for_each_lane(const Mask& mask, F&& visit) {
  if constexpr (lane_count == 1) {
    if (any(mask)) visit(0);
  } else {
    for (u64 bits = lane_bits(mask); bits != 0; bits &= bits - 1) visit(scalar::lowest_bit(bits));
  }
}

template <class T>
DYN_INLINE Mask is_nan(const T& a) {
  return !(a == a);  // NOLINT(misc-redundant-expression)
}
template <class T>
DYN_INLINE Mask is_finite(const T& a) {
  return abs(a) < T(infinity());
}

// The language's min and max pass NaN on, so that they cannot hide a divergence.
template <class T>
DYN_INLINE T min(const T& a, const T& b) {
  return select(a < b || is_nan(a), a, b);
}
template <class T>
DYN_INLINE T max(const T& a, const T& b) {
  return select(a > b || is_nan(a), a, b);
}

template <class T>
DYN_INLINE T sign(const T& a) {
  return select(a > T(0), T(1), select(a < T(0), T(-1), a));
}
template <class T>
DYN_INLINE T ceil(const T& a) {
  return -floor(-a);
}
// Halves round away from zero.
template <class T>
DYN_INLINE T round(const T& a) {
  const T whole = floor(abs(a));
  const T size = select(abs(a) - whole >= T(0.5), whole + T(1), whole);
  return select(a < T(0), -size, size);
}

// In [0, b) or (b, 0]. The quotient can round up to a whole number, and a tiny remainder of the wrong
// sign can round to b itself; both are put right.
template <class T>
DYN_INLINE T mod(const T& a, const T& b) {
  const T rest = fma(-b, floor(a / b), a);
  const T moved = select((rest < T(0) && b > T(0)) || (rest > T(0) && b < T(0)), rest + b, rest);
  return select(abs(moved) >= abs(b), T(0), moved);
}

template <class T>
DYN_INLINE T exprel(const T& a) {
  return select(a == T(0), T(1), select(a == T(infinity()), a, expm1(a) / a));
}

// These serve the stable forms of expressions and their derivatives; src/model/graph.hpp describes them.
template <class T>
DYN_INLINE Mask near_zero(const T& a) {
  return abs(a) < T(series_radius(sizeof(Scalar) == 4));
}
template <class T>
DYN_INLINE Mask huge(const T& a) {
  return abs(a) > T(huge_size(sizeof(Scalar) == 4));
}
template <class T>
DYN_INLINE T saturated(const T& rate, const T& cause) {
  return select(both(huge(cause), !is_finite(rate)), T(0), rate);
}

// Three floats hold all digits of a double, so a scanned parameter loses none that a fixed one keeps.
DYN_INLINE void split_exactly(Wide value, Real* parts) {
  DYN_UNROLL_STAGES
  for (int i = 0; i < 3; ++i) {
    parts[i] = narrow(value);
    value = select(is_finite(parts[i]), value - widen(parts[i]), Wide(0.0));
  }
}

// A division by a term that stays the same along the orbit takes three operations, with the very bits of a /
// b (Brisebarre, Muller and Raina, IEEE Trans. Comput. 53 (2004) 1069). That holds while nothing overflows or
// underflows. So a divisor of extreme size gets NaN for its inverse, and an extreme quotient is computed
// anew.
DYN_INLINE Real inverse_of_divisor(const Real& b) {
  const Real limit = Real(widest_divisor(sizeof(Scalar) == 4));
  return select(abs(b) < limit && abs(b) * limit > Real(1), Real(1) / b, Real(not_a_number()));
}
DYN_INLINE Real divide_by(const Real& a, const Real& b, const Real& inverse) {
  constexpr int range = sizeof(Scalar) == 4 ? 64 : 512;
  const Real rough = a * inverse;
  const Real quotient = fma(fma(-rough, b, a), inverse, rough);
  const Int word = upper_word(rough);
  const Mask tiny = word < Int((exponent_bias - range) << upper_fraction_bits);
  const Mask vast = word > Int((exponent_bias + range) << upper_fraction_bits);
  const Mask extreme = either(tiny, vast);
  if (__builtin_expect(any(extreme), 0)) return a / b;
  return quotient;
}

// The power of two that brings `size` near 1; its exponent is taken off and added to `removed`.
// Multiplying by it is exact.
DYN_INLINE Real take_exponent(const Real& size, Int& removed) {
  const Int field = lesser(exponent_field(size), Int(2 * exponent_bias - 1));
  removed = removed + field - Int(exponent_bias);
  return from_exponent_field(Int(2 * exponent_bias) - field);
}

template <int N>
DYN_INLINE Real dot(const Real (&a)[N], const Real (&b)[N]) {
  Real sum = a[0] * b[0];
  DYN_UNROLL
  for (int i = 1; i < N; ++i) sum = fma(a[i], b[i], sum);
  return sum;
}

// By their sign bits, so a zero may count as either.
template <int N>
DYN_INLINE Mask signs_differ(const Real (&a)[N]) {
  Int differences = sign_word(a[0]) ^ sign_word(a[1]);
  DYN_UNROLL_STAGES
  for (int i = 2; i < N; ++i) differences = differences | (sign_word(a[0]) ^ sign_word(a[i]));
  return differences < Int(0);
}

template <int N>
DYN_INLINE Real max_norm(const Real (&a)[N]) {
  Real size = abs(a[0]);
  DYN_UNROLL
  for (int i = 1; i < N; ++i) size = greater(abs(a[i]), size);
  return size;
}

template <class T, int N>
DYN_INLINE void copy(const T (&from)[N], T (&to)[N]) {
  DYN_UNROLL
  for (int i = 0; i < N; ++i) to[i] = from[i];
}

template <class T, int N>
DYN_INLINE void copy_where(const Mask& mask, const T (&from)[N], T (&to)[N]) {
  DYN_UNROLL
  for (int i = 0; i < N; ++i) to[i] = select(mask, from[i], to[i]);
}

template <class T, int N>
DYN_INLINE void fill(T (&to)[N], const T& value) {
  DYN_UNROLL
  for (int i = 0; i < N; ++i) to[i] = value;
}

}  // namespace dyn
