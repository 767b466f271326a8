// How threads work on shared words. An accumulator belongs to one CPU thread, but to many GPU threads.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

#if DYN_GPU
DYN_INLINE u64 merge_sum(u64* word, u64 value) { return atomicAdd(word, value); }
DYN_INLINE u32 merge_sum(u32* word, u32 value) { return atomicAdd(word, value); }
// Returns whether it raised the word.
DYN_INLINE bool merge_max(u64* word, u64 value) { return *word < value && atomicMax(word, value) < value; }
DYN_INLINE void merge_or(u32* word, u32 bits) {
  if ((*word & bits) != bits) atomicOr(word, bits);
}
DYN_INLINE u32 exchange_min(u32* word, u32 value) { return atomicMin(word, value); }
DYN_INLINE u64 exchange_zero(u64* word, u64 value) { return atomicCAS(word, 0ULL, value); }
DYN_INLINE void publish_writes() { __threadfence(); }
// The sum or the maximum over a whole warp, for all its threads.
template <bool Sum>
DYN_INLINE u64 in_warp(u64 value) {
  for (int distance = 16; distance != 0; distance /= 2) {
    const u64 other = __shfl_xor_sync(~0U, value, distance);
    value = Sum ? value + other : larger(value, other);
  }
  return value;
}
#else
template <class T>
DYN_INLINE T merge_sum(T* word, T value) {
  return (*word += value) - value;
}
DYN_INLINE bool merge_max(u64* word, u64 value) {
  const bool raises = *word < value;
  *word = larger(*word, value);
  return raises;
}
DYN_INLINE void merge_or(u32* word, u32 bits) { *word |= bits; }
DYN_INLINE u32 exchange_min(u32* word, u32 value) {
  const u32 old = *word;
  *word = smaller(old, value);
  return old;
}
DYN_INLINE u64 exchange_zero(u64* word, u64 value) {
  const u64 old = *word;
  if (old == 0) *word = value;
  return old;
}
DYN_INLINE void publish_writes() {}
#endif

// Past any copy in a cache.
template <class T>
DYN_INLINE T read_shared(const T* word) {
  return *static_cast<const volatile T*>(word);
}

// Doubles as unsigned words in the same order, all above zero, so that a maximum is an exact merge.
DYN_INLINE u64 ordered_key(double value) {
  const auto bits = bit_cast<u64>(value + 0.0);
  return (bits >> 63) != 0 ? ~bits : bits | 1ULL << 63;
}
DYN_INLINE double from_ordered_key(u64 key) {
  return bit_cast<double>((key >> 63) != 0 ? key ^ 1ULL << 63 : ~key);
}

// The threads that finish one bundle together: a block on the GPU, one thread on the CPU.
struct BundleTeam {
  u32 rank;
  u32 size;
  u32* scratch;

  static DYN_INLINE void sync() {
#if DYN_GPU
    __syncthreads();
#endif
  }

  // All threads must call it, and all get the sum.
  DYN_INLINE u64 sum(u64 share) const {
#if DYN_GPU
    __shared__ u64 total;
    sync();
    if (rank == 0) total = 0;
    sync();
    if (share != 0) atomicAdd(&total, share);
    sync();
    return total;
#else
    return share;
#endif
  }
};

}  // namespace dyn
