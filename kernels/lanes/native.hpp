// One hardware vector, and the few operations on it that GCC's and Clang's vector types lack.
#pragma once

#include "kernels/portable.hpp"

#if !DYN_GPU
#if defined(__AVX512DQ__)
#define DYN_VECTOR_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__)
#define DYN_VECTOR_BYTES 32
#else
#define DYN_VECTOR_BYTES 16
#endif
#if DYN_VECTOR_BYTES > 16 && (defined(__clang__) || __GNUC__ > 14)
#include <immintrin.h>
#elif DYN_VECTOR_BYTES > 16
// All of <immintrin.h> takes a fifth of a kernel's compile time. These versions of GCC allow taking parts.
#define _IMMINTRIN_H_INCLUDED
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <fmaintrin.h>
#include <avx2intrin.h>
#if DYN_VECTOR_BYTES == 64
#include <avx512fintrin.h>
#endif
// clang-format on
#endif

namespace dyn::native {

template <class T, int Bytes = DYN_VECTOR_BYTES>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): GCC needs typedef
};
template <class T>
using Vector = typename VectorOf<T>::Type;
template <class T>
constexpr int width = DYN_VECTOR_BYTES / sizeof(T);

template <int Bytes>
struct Sized;
template <>
struct Sized<4> {
  using Integer = i32;
  using Bits = unsigned short;
};
template <>
struct Sized<8> {
  using Integer = i64;
  using Bits = unsigned char;
};
template <class T>
using Integer = typename Sized<sizeof(T)>::Integer;

using Floats = Vector<float>;
using Doubles = Vector<double>;

#if DYN_VECTOR_BYTES == 64

template <class T>
using Flags = typename Sized<sizeof(T)>::Bits;

#define DYN_COMPARISON(name, op, real_code, integer_code)                                             \
  DYN_INLINE Flags<float> name(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, real_code); }    \
  DYN_INLINE Flags<double> name(Doubles a, Doubles b) { return _mm512_cmp_pd_mask(a, b, real_code); } \
  DYN_INLINE Flags<i32> name(Vector<i32> a, Vector<i32> b) {                                          \
    return _mm512_cmp_epi32_mask((__m512i)a, (__m512i)b, integer_code);                               \
  }                                                                                                   \
  DYN_INLINE Flags<i64> name(Vector<i64> a, Vector<i64> b) {                                          \
    return _mm512_cmp_epi64_mask(a, b, integer_code);                                                 \
  }

DYN_INLINE Floats select(Flags<float> f, Floats a, Floats b) { return _mm512_mask_blend_ps(f, b, a); }
DYN_INLINE Doubles select(Flags<double> f, Doubles a, Doubles b) { return _mm512_mask_blend_pd(f, b, a); }
DYN_INLINE Vector<i32> select(Flags<i32> f, Vector<i32> a, Vector<i32> b) {
  return (Vector<i32>)_mm512_mask_blend_epi32(f, (__m512i)b, (__m512i)a);
}
DYN_INLINE Vector<i64> select(Flags<i64> f, Vector<i64> a, Vector<i64> b) {
  return _mm512_mask_blend_epi64(f, b, a);
}
template <class T>
DYN_INLINE u64 to_bits(Flags<T> flags) {
  return flags;
}
template <class T>
DYN_INLINE Flags<T> from_bits(u64 bits) {
  return static_cast<Flags<T>>(bits);
}

DYN_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
DYN_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
DYN_INLINE Floats lesser(Floats a, Floats b) { return _mm512_min_ps(a, b); }
DYN_INLINE Doubles lesser(Doubles a, Doubles b) { return _mm512_min_pd(a, b); }
DYN_INLINE Floats greater(Floats a, Floats b) { return _mm512_max_ps(a, b); }
DYN_INLINE Doubles greater(Doubles a, Doubles b) { return _mm512_max_pd(a, b); }
DYN_INLINE Floats sqrt(Floats a) { return _mm512_sqrt_ps(a); }
DYN_INLINE Doubles sqrt(Doubles a) { return _mm512_sqrt_pd(a); }
DYN_INLINE Floats floor(Floats a) { return _mm512_floor_ps(a); }
DYN_INLINE Doubles floor(Doubles a) { return _mm512_floor_pd(a); }

#else

template <class T>
using Flags = Vector<Integer<T>>;

#define DYN_COMPARISON(name, op, real_code, integer_code) \
  template <class V>                                      \
  DYN_INLINE auto name(V a, V b) {                        \
    return (Flags<decltype(+a[0])>)(a op b);              \
  }

template <class F, class V>
DYN_INLINE V select(F flags, V a, V b) {
  return flags < 0 ? a : b;
}
template <class T>
DYN_INLINE u64 to_bits(Flags<T> flags) {
#if DYN_VECTOR_BYTES == 32
  return sizeof(T) == 4 ? _mm256_movemask_ps((__m256)flags) : _mm256_movemask_pd((__m256d)flags);
#else
  u64 bits = 0;
  for (int i = 0; i < width<T>; ++i) bits |= static_cast<u64>(flags[i] & 1) << i;
  return bits;
#endif
}
template <class T>
DYN_INLINE Flags<T> from_bits(u64 bits) {
  Flags<T> places{};
  _Pragma("GCC unroll 8") for (int i = 0; i < width<T>; ++i) places[i] = 1 << i;
  return (Flags<T>)((places & static_cast<Integer<T>>(bits & 0xff)) == places);
}

#if DYN_VECTOR_BYTES == 32
DYN_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
DYN_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
DYN_INLINE Floats lesser(Floats a, Floats b) { return _mm256_min_ps(a, b); }
DYN_INLINE Doubles lesser(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
DYN_INLINE Floats greater(Floats a, Floats b) { return _mm256_max_ps(a, b); }
DYN_INLINE Doubles greater(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
DYN_INLINE Floats sqrt(Floats a) { return _mm256_sqrt_ps(a); }
DYN_INLINE Doubles sqrt(Doubles a) { return _mm256_sqrt_pd(a); }
DYN_INLINE Floats floor(Floats a) { return _mm256_floor_ps(a); }
DYN_INLINE Doubles floor(Doubles a) { return _mm256_floor_pd(a); }
#else
// NOLINTBEGIN(bugprone-macro-parentheses): `call` is a whole expression
#define DYN_EACH_LANE(call)                                          \
  for (unsigned i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = call; \
  return a
// NOLINTEND(bugprone-macro-parentheses)
DYN_INLINE Floats fma(Floats a, Floats b, Floats c) { DYN_EACH_LANE(__builtin_fmaf(a[i], b[i], c[i])); }
DYN_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { DYN_EACH_LANE(__builtin_fma(a[i], b[i], c[i])); }
DYN_INLINE Floats sqrt(Floats a) { DYN_EACH_LANE(__builtin_sqrtf(a[i])); }
DYN_INLINE Doubles sqrt(Doubles a) { DYN_EACH_LANE(__builtin_sqrt(a[i])); }
DYN_INLINE Floats floor(Floats a) { DYN_EACH_LANE(__builtin_floorf(a[i])); }
DYN_INLINE Doubles floor(Doubles a) { DYN_EACH_LANE(__builtin_floor(a[i])); }
#endif

#endif

template <class V>
DYN_INLINE V lesser(V a, V b) {
  return a < b ? a : b;
}
template <class V>
DYN_INLINE V greater(V a, V b) {
  return a > b ? a : b;
}

template <class V>
DYN_INLINE V product(V a, V b) {
  return a * b;
}
template <class V>
DYN_INLINE V shifted_right(V a, V count) {
  return a >> count;
}
// A count that is negative or too large gives 0.
template <class V>
DYN_INLINE V shifted_left(V a, V count) {
  constexpr int last = 8 * sizeof a[0] - 1;
  return (a << (count & last)) & ((count & ~last) == 0);
}

// Beside doubles, integers are 64 bits wide, and instructions for those are missing or slow. But the numbers
// that kernels multiply, compare by size or shift to the right fit in 32, as they must on a GPU. So the upper
// half only repeats the sign.
using Shorts = Vector<i32>;
using Longs = Vector<i64>;
DYN_INLINE Longs lesser(Longs a, Longs b) { return (Longs)lesser((Shorts)a, (Shorts)b); }
DYN_INLINE Longs greater(Longs a, Longs b) { return (Longs)greater((Shorts)a, (Shorts)b); }
DYN_INLINE Longs shifted_right(Longs a, Longs count) {
  return (Longs)((Shorts)a >> (Shorts)(count | count << 32));
}
#if DYN_VECTOR_BYTES == 64
DYN_INLINE Longs product(Longs a, Longs b) { return _mm512_mul_epi32(a, b); }
DYN_INLINE Longs shifted_left(Longs a, Longs count) { return _mm512_sllv_epi64(a, count); }
DYN_INLINE Shorts shifted_left(Shorts a, Shorts count) {
  return (Shorts)_mm512_sllv_epi32((__m512i)a, (__m512i)count);
}
#elif DYN_VECTOR_BYTES == 32
DYN_INLINE Longs product(Longs a, Longs b) { return _mm256_mul_epi32(a, b); }
DYN_INLINE Longs shifted_left(Longs a, Longs count) { return _mm256_sllv_epi64(a, count); }
DYN_INLINE Shorts shifted_left(Shorts a, Shorts count) {
  return (Shorts)_mm256_sllv_epi32((__m256i)a, (__m256i)count);
}
#endif

// All 64 bits of the product of each lane's lower half.
DYN_INLINE Vector<u64> whole_product(Vector<u64> a, u32 factor) {
#if DYN_VECTOR_BYTES == 64
  return (Vector<u64>)_mm512_mul_epu32((Longs)a, Longs{} + factor);
#elif DYN_VECTOR_BYTES == 32
  return (Vector<u64>)_mm256_mul_epu32((Longs)a, Longs{} + factor);
#else
  return (a & 0xffffffff) * factor;
#endif
}

DYN_COMPARISON(less, <, _CMP_LT_OQ, _MM_CMPINT_LT)
DYN_COMPARISON(less_equal, <=, _CMP_LE_OQ, _MM_CMPINT_LE)
DYN_COMPARISON(equal, ==, _CMP_EQ_OQ, _MM_CMPINT_EQ)

// Library functions come from SLEEF's reproducible variants: a lane's result depends neither on its
// neighbours nor on the vector's width. A kernel is linked with the SLEEF that the program has. Other
// instruction sets call the C library for each lane.
#if DYN_VECTOR_BYTES == 64
#define DYN_SLEEF_F(name, accuracy) Sleef_finz_##name##f16_##accuracy##avx512f
#define DYN_SLEEF_D(name, accuracy) Sleef_finz_##name##d8_##accuracy##avx512f
#elif DYN_VECTOR_BYTES == 32
#define DYN_SLEEF_F(name, accuracy) Sleef_finz_##name##f8_##accuracy##avx2
#define DYN_SLEEF_D(name, accuracy) Sleef_finz_##name##d4_##accuracy##avx2
#endif

#if DYN_VECTOR_BYTES > 16
#define DYN_NATIVE_UNARY(name, accuracy)                                          \
  extern "C" __attribute__((const)) Floats DYN_SLEEF_F(name, accuracy)(Floats);   \
  extern "C" __attribute__((const)) Doubles DYN_SLEEF_D(name, accuracy)(Doubles); \
  DYN_INLINE Floats name(Floats a) { return DYN_SLEEF_F(name, accuracy)(a); }     \
  DYN_INLINE Doubles name(Doubles a) { return DYN_SLEEF_D(name, accuracy)(a); }
#define DYN_NATIVE_BINARY(name, accuracy)                                                  \
  extern "C" __attribute__((const)) Floats DYN_SLEEF_F(name, accuracy)(Floats, Floats);    \
  extern "C" __attribute__((const)) Doubles DYN_SLEEF_D(name, accuracy)(Doubles, Doubles); \
  DYN_INLINE Floats name(Floats a, Floats b) { return DYN_SLEEF_F(name, accuracy)(a, b); } \
  DYN_INLINE Doubles name(Doubles a, Doubles b) { return DYN_SLEEF_D(name, accuracy)(a, b); }
#else
#define DYN_NATIVE_UNARY(name, accuracy)                                     \
  inline Floats name(Floats a) { DYN_EACH_LANE(__builtin_##name##f(a[i])); } \
  inline Doubles name(Doubles a) { DYN_EACH_LANE(__builtin_##name(a[i])); }
#define DYN_NATIVE_BINARY(name, accuracy)                                                    \
  inline Floats name(Floats a, Floats b) { DYN_EACH_LANE(__builtin_##name##f(a[i], b[i])); } \
  inline Doubles name(Doubles a, Doubles b) { DYN_EACH_LANE(__builtin_##name(a[i], b[i])); }
#endif

}  // namespace dyn::native
#endif
