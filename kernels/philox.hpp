// The random bits behind every draw. Both the host and kernels compile this.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

struct RandomBits {
  u64 first;
  u64 second;
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC'11). It turns four words of 32 bits into random ones. A
// `Word` may be wider, or a vector of such; multiply(word, factor) gives all 64 bits of a product.
template <class Word, class Multiply>
DYN_INLINE void scramble(u64 key, Word (&c)[4], Multiply multiply) {
  u32 k[2] = {static_cast<u32>(key), static_cast<u32>(key >> 32)};
  DYN_UNROLL_SERIES
  for (int round = 0; round < 10; ++round) {
    const auto left = multiply(c[0], 0xD2511F53U);
    const auto right = multiply(c[2], 0xCD9E8D57U);
    c[0] = static_cast<Word>(right >> 32) ^ c[1] ^ k[0];
    c[1] = static_cast<Word>(right);
    c[2] = static_cast<Word>(left >> 32) ^ c[3] ^ k[1];
    c[3] = static_cast<Word>(left);
    k[0] += 0x9E3779B9U;
    k[1] += 0xBB67AE85U;
  }
}

DYN_INLINE RandomBits philox(u64 key, u64 counter_low, u64 counter_high) {
  u32 c[4] = {static_cast<u32>(counter_low), static_cast<u32>(counter_low >> 32),
              static_cast<u32>(counter_high), static_cast<u32>(counter_high >> 32)};
  scramble(key, c, [](u32 word, u32 factor) {
#if DYN_GPU
    // Written as a product of 64 bits, this gets a further addition for the upper half.
    u64 product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(word), "r"(factor));
    return product;
#else
    return u64{word} * factor;
#endif
  });
  return {c[0] | static_cast<u64>(c[1]) << 32, c[2] | static_cast<u64>(c[3]) << 32};
}

// The key of a place of drawing: two rounds of SplitMix64's mixer, so that near seeds share no stream.
DYN_INLINE u64 random_key(u64 seed, int place) {
  const auto mix = [](u64 z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  };
  return mix(mix(seed) + static_cast<u64>(place));
}

}  // namespace dyn
