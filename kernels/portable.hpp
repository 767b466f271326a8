// The little that kernels need from a platform. NVRTC has no standard headers, so none is used.
#pragma once

#ifdef __CUDACC_RTC__
#define DYN_GPU 1
// A larger block of arguments than constant memory holds lies in global memory.
#define DYN_ARGUMENTS __constant__
#define DYN_MANY_ARGUMENTS __device__
#define DYN_INLINE __forceinline__
#define DYN_INLINED
#define DYN_COLD __forceinline__
#define DYN_HOT_LOOP __forceinline__
#define DYN_APART __noinline__
#define DYN_ROLLED _Pragma("unroll 1")
#define DYN_UNROLL_ON_GPU _Pragma("unroll")
#define DYN_UNROLL_STAGES _Pragma("unroll")
#define DYN_UNROLL_SERIES _Pragma("unroll")
#else
#define DYN_GPU 0
#define DYN_ARGUMENTS __attribute__((visibility("default")))
#define DYN_MANY_ARGUMENTS DYN_ARGUMENTS
#define DYN_EXPORT extern "C" __attribute__((visibility("default")))
#define DYN_INLINE inline __attribute__((always_inline))
// For a lambda in an inner loop, which GCC would stop inlining once a kernel has grown large.
#define DYN_INLINED __attribute__((always_inline))
// Code that runs once an orbit is kept out of line on the CPU, which halves compile time.
#define DYN_COLD __attribute__((noinline))
#define DYN_HOT_LOOP __attribute__((noinline, flatten))
// A piece of a large generated function, which is compiled once for all its callers.
#define DYN_APART __attribute__((noinline))
#define DYN_ROLLED _Pragma("GCC unroll 1")
#define DYN_UNROLL_ON_GPU
#define DYN_UNROLL_STAGES _Pragma("GCC unroll 8")
#define DYN_UNROLL_SERIES _Pragma("GCC unroll 20")
#endif

// Loops over a small state are unrolled so that it stays in registers. Large ones stay loops, so that
// compile time does not grow with the cube of the dimension.
#if defined(DYN_LARGE_STATE)
#define DYN_UNROLL
#elif DYN_GPU
#define DYN_UNROLL _Pragma("unroll")
#else
#define DYN_UNROLL _Pragma("GCC unroll 32")
#endif

// Many tangent vectors lie in memory, and are taken into the registers one at a time.
#ifdef DYN_MANY_VECTORS
#define DYN_UNROLL_VECTORS DYN_ROLLED
#else
#define DYN_UNROLL_VECTORS DYN_UNROLL
#endif

namespace dyn {

using u8 = unsigned char;
using u32 = unsigned int;
using i32 = int;
using u64 = unsigned long long;
using i64 = long long;

template <bool First, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool First, class A, class B>
using Either = typename Choice<First, A, B>::Type;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
constexpr bool is_real = T(0.5) != T(0) && T(0.5) != T(1);

template <class To, class From>
DYN_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if DYN_GPU
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

template <class T>
DYN_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
DYN_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
DYN_INLINE void exchange(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

// The one NaN that results hold, whatever the hardware made.
DYN_INLINE double not_a_number() { return bit_cast<double>(0x7ff8000000000000ULL); }
DYN_INLINE double infinity() { return bit_cast<double>(0x7ff0000000000000ULL); }

// Arithmetic on single doubles, for code that runs once an orbit.
namespace scalar {
#if DYN_GPU
DYN_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
DYN_INLINE double ldexp(double a, int exponent) { return ::ldexp(a, exponent); }
DYN_INLINE double log(double a) { return ::log(a); }
DYN_INLINE double abs(double a) { return ::fabs(a); }
DYN_INLINE double sqrt(double a) { return ::sqrt(a); }
DYN_INLINE double sin(double a) { return ::sin(a); }
DYN_INLINE double cos(double a) { return ::cos(a); }
DYN_INLINE double floor(double a) { return ::floor(a); }
DYN_INLINE int count_bits(u32 word) { return __popc(word); }
DYN_INLINE int lowest_bit(u64 word) { return __ffsll(static_cast<i64>(word)) - 1; }
DYN_INLINE int highest_bit(u64 word) { return 63 - __clzll(static_cast<i64>(word)); }
#else
DYN_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
DYN_INLINE double ldexp(double a, int exponent) { return __builtin_ldexp(a, exponent); }
DYN_INLINE double log(double a) { return __builtin_log(a); }
DYN_INLINE double abs(double a) { return __builtin_fabs(a); }
DYN_INLINE double sqrt(double a) { return __builtin_sqrt(a); }
DYN_INLINE double sin(double a) { return __builtin_sin(a); }
DYN_INLINE double cos(double a) { return __builtin_cos(a); }
DYN_INLINE double floor(double a) { return __builtin_floor(a); }
DYN_INLINE int count_bits(u32 word) { return __builtin_popcount(word); }
DYN_INLINE int lowest_bit(u64 word) { return __builtin_ctzll(word); }
DYN_INLINE int highest_bit(u64 word) { return 63 - __builtin_clzll(word); }
#endif
}  // namespace scalar

}  // namespace dyn
