// Step control needs powers and quotients only roughly. It takes them from the bits of its numbers, which is
// faster than library functions and makes the same choices on every back end.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// Logarithms to base 2 are whole numbers of this fraction.
constexpr int log_bits = 10;
constexpr int log_units(double logarithm) { return static_cast<int>(logarithm * (1 << log_bits)); }

// These two are exact at powers of two, and linear in between.
DYN_INLINE Int rough_log2(const Real& value) {
  return (upper_word(value) >> Int(upper_fraction_bits - log_bits)) - Int(log_units(exponent_bias));
}
DYN_INLINE Real rough_exp2(const Int& logarithm) {
  return from_upper_word((logarithm + Int(log_units(exponent_bias))) << Int(upper_fraction_bits - log_bits));
}

// Within 3e-4, for a positive argument: two rounds of Newton's method from the negated logarithm.
DYN_INLINE Real rough_reciprocal(const Real& value) {
  constexpr int mirror = (2 * exponent_bias << upper_fraction_bits) - (1 << upper_fraction_bits) / 10;
  Real guess = from_upper_word(Int(mirror) - upper_word(value));
  guess = guess * fma(-value, guess, Real(2));
  return guess * fma(-value, guess, Real(2));
}

}  // namespace dyn
