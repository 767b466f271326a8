// The scan's floating-point type. The generated source defines DYN_SINGLE for single precision.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

#ifdef DYN_SINGLE
using Scalar = float;
constexpr int fraction_bits = 23;
constexpr int exponent_bias = 127;
#else
using Scalar = double;
constexpr int fraction_bits = 52;
constexpr int exponent_bias = 1023;
#endif
// Those of a value's upper 32 bits, which upper_word() gives.
constexpr int upper_fraction_bits = sizeof(Scalar) == 4 ? fraction_bits : fraction_bits - 32;
constexpr Scalar epsilon = Scalar(1) / Scalar(1ULL << fraction_bits);

}  // namespace dyn
