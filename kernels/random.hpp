// Counter-based random numbers: a draw depends on its key, point and step, and on nothing else.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

struct RandomBits {
  u64 first;
  u64 second;
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC'11).
DYN_INLINE RandomBits philox(u64 key, u64 counter_low, u64 counter_high) {
  u32 c[4] = {static_cast<u32>(counter_low), static_cast<u32>(counter_low >> 32),
              static_cast<u32>(counter_high), static_cast<u32>(counter_high >> 32)};
  u32 k[2] = {static_cast<u32>(key), static_cast<u32>(key >> 32)};
  DYN_UNROLL
  for (int round = 0; round < 10; ++round) {
    const u64 left = 0xD2511F53ULL * c[0];
    const u64 right = 0xCD9E8D57ULL * c[2];
    c[0] = static_cast<u32>(right >> 32) ^ c[1] ^ k[0];
    c[1] = static_cast<u32>(right);
    c[2] = static_cast<u32>(left >> 32) ^ c[3] ^ k[1];
    c[3] = static_cast<u32>(left);
    k[0] += 0x9E3779B9U;
    k[1] += 0xBB67AE85U;
  }
  return {c[0] | static_cast<u64>(c[1]) << 32, c[2] | static_cast<u64>(c[3]) << 32};
}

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
