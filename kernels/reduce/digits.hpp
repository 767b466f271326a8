// Exact sums, as long fixed-point numbers. Both the host and kernels compile this.
//
// A number is a row of signed 64-bit words, of which word k counts 2^(32 k). Adding to it touches a few
// words and carries nothing, so any threads can add in any order. The spare 31 bits of each word take up what
// would have been carried, until carry() puts that right.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

constexpr int digit_bits = 32;
constexpr u64 digit_mask = 0xffffffff;

// Enough for the sum of 2^62 terms that each lie within so many bits.
DYN_INLINE constexpr u32 digits_for(u32 bits) { return (bits + 63) / digit_bits + 1; }

// Brings each digit into [-2^31, 2^31). A number has only one such form, and all its leading digits are then
// zero whatever its sign. Hence nothing is carried out of it, and many numbers in a row can be done as one.
template <class Word>
DYN_INLINE void carry(Word* digits, u64 count) {
  i64 carried = 0;
  for (u64 k = 0; k < count; ++k) {
    if (carried == 0 && digits[k] == 0) continue;
    const i64 all = static_cast<i64>(digits[k]) + carried;
    const i64 kept = static_cast<i32>(all);
    carried = (all - kept) >> digit_bits;
    digits[k] = static_cast<Word>(kept);
  }
}

// Adds sign * size * 2^position, where the sign is 1 or -1.
DYN_INLINE void deposit(i64* digits, u64 size, u32 position, i64 sign) {
  const u32 shift = position % digit_bits;
  const u64 low = size << shift;
  i64* first = digits + position / digit_bits;
  first[0] += sign * static_cast<i64>(low & digit_mask);
  first[1] += sign * static_cast<i64>(low >> digit_bits);
  first[2] += sign * static_cast<i64>(size >> 1 >> (63 - shift));
}

// Adds sign * a * b. Both factors must have been carried, and `digits` needs as many as both together.
DYN_INLINE void add_product(i64* digits, const i64* a, u32 a_count, const i64* b, u32 b_count, i64 sign) {
  for (u32 i = 0; i < a_count; ++i) {
    for (u32 j = 0; a[i] != 0 && j < b_count; ++j) {
      if (b[j] == 0) continue;
      const i64 product = sign * a[i] * b[j];
      digits[i + j] += static_cast<i64>(static_cast<u64>(product) & digit_mask);
      digits[i + j + 1] += product >> digit_bits;
    }
  }
}

// A carried number as (high + low) * 2^exponent, in twice the precision of a double.
struct Leading {
  double high = 0;
  double low = 0;
  int exponent = 0;  // a multiple of digit_bits

  DYN_INLINE Leading(const i64* digits, u32 count) {
    int top = static_cast<int>(count) - 1;
    while (top > 0 && digits[top] == 0) --top;
    exponent = top * digit_bits;
    double unit = 1;
    for (int k = top; k >= 0 && k > top - 5; --k) {
      const double term = static_cast<double>(digits[k]) * unit;
      const double sum = high + term;
      low += term - (sum - high);
      high = sum;
      unit *= 0x1p-32;
    }
  }

  // Without the power of two. A quotient that a double can hold comes out exactly.
  DYN_INLINE double divided_by(double divisor) const {
    const double rough = high / divisor;
    return rough + (scalar::fma(-rough, divisor, high) + low) / divisor;
  }
};

}  // namespace dyn
