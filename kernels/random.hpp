// Counter-based random numbers: a draw depends on its key, point and step, and on nothing else.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/philox.hpp"

namespace dyn {

// In [0, 1), with every bit that the precision holds.
DYN_INLINE Scalar unit_interval(u64 bits) {
  return static_cast<Scalar>(bits >> (63 - fraction_bits)) * (epsilon / 2);
}

struct UniformPair {
  Real first;
  Real second;
};

DYN_INLINE UniformPair uniform_pair(u64 key, const u64* points, u64 step) {
  UniformPair pair;
  for (int i = 0; i < lane_count; ++i) {
    const RandomBits bits = philox(key, points[i], step);
    set_lane(pair.first, i, unit_interval(bits.first));
    set_lane(pair.second, i, unit_interval(bits.second));
  }
  return pair;
}

DYN_INLINE Real uniform(u64 key, const u64* points, u64 step) {
  return uniform_pair(key, points, step).first;
}

// By the Box-Muller transform.
DYN_INLINE Real normal(u64 key, const u64* points, u64 step) {
  const UniformPair pair = uniform_pair(key, points, step);
  return sqrt(Real(-2) * log(Real(1) - pair.first)) * cos(Real(6.283185307179586) * pair.second);
}

}  // namespace dyn
