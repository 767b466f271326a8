// The sizes at which an expression changes over to its stable form. Both the host and kernels compile this.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// Within this distance of a removable singularity, a series is used. Just outside, the written form of
// x/(1 - exp(-x)) has lost about 4 bits and its derivative 8; in single precision, half as many.
DYN_INLINE constexpr double series_radius(bool single_precision) { return single_precision ? 0.25 : 0.0625; }

// Beyond this, a term's derivative can overflow, though the term itself has not yet.
DYN_INLINE constexpr double huge_size(bool single_precision) { return single_precision ? 1e30 : 1e290; }

// Up to this size, and down to its inverse, a constant divisor is replaced by its reciprocal; see
// divide_by().
DYN_INLINE constexpr double widest_divisor(bool single_precision) {
  return single_precision ? 0x1p32 : 0x1p400;
}

}  // namespace dyn
