// Lanes of width one: a GPU thread holds one orbit. lanes/simd.hpp offers the same names.
#pragma once

#include "kernels/lanes/precision.hpp"

#if DYN_GPU
namespace dyn {

constexpr int lane_count = 1;
using Real = Scalar;
using Wide = double;
using Int = i32;
using Mask = bool;

DYN_INLINE u64 lane_bits(Mask mask) { return mask ? 1 : 0; }
DYN_INLINE Mask mask_of(u64 bits) { return (bits & 1) != 0; }
DYN_INLINE bool any(Mask mask) { return mask; }
// A thread whose orbit has ended leaves its loop, so inside it the mask is known.
DYN_INLINE Mask known_live(Mask) { return true; }
// Lets a warp take a costly branch together. Results must not depend on the answer.
DYN_INLINE bool neighbours_agree(bool wish) { return __all_sync(__activemask(), wish) != 0; }

template <class T>
DYN_INLINE T select(Mask mask, T a, T b) {
  return mask ? a : b;
}
// sum + select(mask, a, b). Two additions, the second under a predicate, spare the units that compare and
// select, of which a busy GPU has too few. But they take longer to come through, which is what counts for a
// straggler.
DYN_INLINE float add_either(float sum, Mask mask, float a, float b, bool is_straggler) {
  if (is_straggler) return sum + select(mask, a, b);
  float first = sum + a, second = sum + b;
  asm("" : "+f"(first), "+f"(second));
  return select(mask, first, second);
}
template <class T>
DYN_INLINE T lane(T value, int) {
  return value;
}
template <class T, class V>
DYN_INLINE void set_lane(T& lanes, int, V value) {
  lanes = static_cast<T>(value);
}
template <class T>
DYN_INLINE void spill(T value, T* out) {
  out[0] = value;
}

template <class Result, class F>
DYN_INLINE Result gather(F&& of_lane) {
  return of_lane(0);
}

DYN_INLINE Wide widen(Real a) { return a; }
DYN_INLINE Wide widen(Int a) { return a; }
DYN_INLINE Real narrow(Wide a) { return static_cast<Real>(a); }
DYN_INLINE Int truncate(Real a) { return static_cast<Int>(a); }

DYN_INLINE Mask same_bits(float a, float b) { return __float_as_int(a) == __float_as_int(b); }
DYN_INLINE Mask same_bits(double a, double b) { return __double_as_longlong(a) == __double_as_longlong(b); }
// An integer with the same sign bit.
DYN_INLINE Int sign_word(float a) { return __float_as_int(a); }
DYN_INLINE Int sign_word(double a) { return __double2hiint(a); }
// The upper 32 bits without the sign. They keep the order of sizes, with NaN last, and are roughly their
// logarithm. Working on them leaves the scarce double-precision units alone.
DYN_INLINE Int upper_word(Real a) { return sign_word(a) & 0x7fffffff; }
DYN_INLINE Real from_upper_word(Int word) {
  if constexpr (sizeof(Real) == 4) return __int_as_float(word);
  return static_cast<Real>(__hiloint2double(word, 0));
}
DYN_INLINE Int exponent_field(float a) { return (__float_as_int(a) >> 23) & 0xff; }
DYN_INLINE Int exponent_field(double a) { return (__double2hiint(a) >> 20) & 0x7ff; }
DYN_INLINE Real from_exponent_field(Int field) { return from_upper_word(field << upper_fraction_bits); }

// The largest size among the values shown, roughly; it overlooks NaN. A double's upper half, read as a float,
// keeps its order, and comparing that leaves the scarce double-precision units alone.
struct Peak {
  float size = 0;

  static DYN_INLINE float upper_half(float a) { return a; }
  static DYN_INLINE float upper_half(double a) { return __int_as_float(__double2hiint(a)); }
  DYN_INLINE void show(Real a) { size = ::fmaxf(size, ::fabsf(upper_half(a))); }
  DYN_INLINE Mask plainly_below(double limit) const {
    return size < upper_half(static_cast<Real>(smaller(limit, 1e300)));
  }
};

template <class T>
DYN_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
DYN_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

#define DYN_UNARY(name, c_name)                             \
  DYN_INLINE float name(float a) { return ::c_name##f(a); } \
  DYN_INLINE double name(double a) { return ::c_name(a); }
#define DYN_BINARY(name, c_name)                                        \
  DYN_INLINE float name(float a, float b) { return ::c_name##f(a, b); } \
  DYN_INLINE double name(double a, double b) { return ::c_name(a, b); }
// Each call of a library function becomes a copy of it. Large generated functions therefore call those in
// `apart`.
#define DYN_UNARY_APART(name)                          \
  namespace apart {                                    \
  DYN_APART Real name(Real a) { return dyn::name(a); } \
  }
#define DYN_LIBRARY_UNARY(name, accuracy) DYN_UNARY(name, name) DYN_UNARY_APART(name)
#define DYN_LIBRARY_BINARY(name, accuracy)                        \
  DYN_BINARY(name, name)                                          \
  namespace apart {                                               \
  DYN_APART Real name(Real a, Real b) { return dyn::name(a, b); } \
  }
// In single precision, CUDA's sine and cosine hold a long reduction for large angles, parts of which would
// run at every call. So the usual way is taken on an angle that the compiler knows to be small, and a large
// one's result is then replaced. Handing the usual result to that function keeps its code out of a branch, so
// that a sine and a cosine of one angle share their reduction.
DYN_INLINE bool is_large_angle(float a) { return ::fabsf(a) >= 105615.0F; }
DYN_INLINE float as_small_angle(float a) {
  const float copy = is_large_angle(a) ? 0.0F : a;
  __builtin_assume(!(::fabsf(copy) >= 105615.0F));
  return copy;
}
#define DYN_LIBRARY_PERIODIC(name, accuracy)                     \
  __noinline__ float name##_in_full(float a, float usual) {      \
    return is_large_angle(a) ? ::name##f(a) : usual;             \
  }                                                              \
  DYN_INLINE float name(float a) {                               \
    const float usual = ::name##f(as_small_angle(a));            \
    return is_large_angle(a) ? name##_in_full(a, usual) : usual; \
  }                                                              \
  DYN_INLINE double name(double a) { return ::name(a); }         \
  DYN_UNARY_APART(name)

// The same bits as sin() and cos() give.
#define DYN_LIBRARY_SIN_COS                                      \
  DYN_INLINE void sin_cos(float a, float& sine, float& cosine) { \
    sine = sin(a);                                               \
    cosine = cos(a);                                             \
  }                                                              \
  DYN_INLINE void sin_cos(double a, double& sine, double& cosine) { ::sincos(a, &sine, &cosine); }

DYN_UNARY(abs, fabs)
DYN_UNARY(sqrt, sqrt)
DYN_UNARY(floor, floor)
DYN_INLINE float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
DYN_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }

}  // namespace dyn
#endif
