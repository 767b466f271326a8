// The points of a sample, from their index. As in kernels/axis.hpp, the host and every back end get the same
// bits.
#pragma once

#include "kernels/axis.hpp"
#include "kernels/philox.hpp"

namespace dyn {

// A point's place within a range is a whole number below `sample_places`.
constexpr int sample_bits = 52;
constexpr u64 sample_places = 1ULL << sample_bits;

// `directions` holds 1 plus each direction number, so that a double's mantissa has its bits. Points come in
// the order of the Gray code, as is usual.
DYN_INLINE u64 sobol_place(const double* directions, u64 index) {
  u64 place = 0;
  for (u64 code = index ^ index >> 1; code != 0; code &= code - 1)
    place ^= bit_cast<u64>(directions[scalar::lowest_bit(code)]);
  return place % sample_places;
}

DYN_INLINE u64 random_place(u64 key, u64 index) { return philox(key, index, 0).first >> (64 - sample_bits); }

DYN_INLINE double linear_sample(double from, double to, u64 place) {
  return scalar::fma(to - from, static_cast<double>(place) * 0x1p-52, from);
}

DYN_INLINE double geometric_sample(const double* factors, double to, u64 place) {
  return geometric_value(factors, to, sample_places, place);
}

}  // namespace dyn
