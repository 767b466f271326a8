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
constexpr Scalar epsilon = Scalar(1) / Scalar(1ULL << fraction_bits);

}  // namespace dyn
