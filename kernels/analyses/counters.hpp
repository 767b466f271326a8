// Where a density's counts go on their way to the accumulators. Atomic sums in a GPU's memory are slow, and
// slower still when many threads hit one cell, so a block counts in its shared memory where it can.
#pragma once

#include "kernels/analyses/grid.hpp"

namespace dyn {

struct DirectCounters {
  static DYN_INLINE void open(u32) {}
  // The grid lies at `offset` in each lane's accumulators.
  template <class Here>
  static DYN_INLINE void count(const Here& context, u64 offset, const Int& cell, const Mask& inside) {
    for_each_cell(cell, inside,
                  [&](int index, u32 at) { merge_sum(context.bundle[index] + offset + at, 1ULL); });
  }
  static DYN_INLINE void close(const Launch&, u64*, u32) {}
};

#if DYN_GPU
// A whole grid of up to `Room` cells, for a block with orbits of one bundle. The host's step budget keeps the
// counts from wrapping, if there is one state for each step.
template <u32 Room>
struct TileCounters {
  static DYN_INLINE u32* counts() {
    __shared__ u32 words[Room + 1];  // The last takes what lies outside, which saves a branch.
    return words;
  }
  static DYN_INLINE void open(u32 cells) {
    for (u32 i = threadIdx.x; i < cells; i += blockDim.x) counts()[i] = 0;
  }
  template <class Here>
  static DYN_INLINE void count(const Here&, u64, Int cell, Mask inside) {
    merge_sum(counts() + (inside ? cell : Room), 1U);
  }
  static DYN_INLINE void close(const Launch&, u64* grid, u32 cells) {
    __syncthreads();
    for (u32 i = threadIdx.x; i < cells; i += blockDim.x) {
      if (counts()[i] != 0) merge_sum(grid + i, counts()[i]);
    }
  }
};

// For grids that do not fit. Each place in a table goes to the first cell that asks for it, and the cells
// that are hit most tend to ask first. The others are counted directly.
struct CachedCounters {
  static constexpr int place_bits = 11;
  static constexpr u32 vacant = ~0U;

  struct Table {
    u32 word[1 << place_bits];  // among the batch's accumulators
    u32 count[1 << place_bits];
  };
  static DYN_INLINE Table& table() {
    __shared__ Table shared;
    return shared;
  }

  static DYN_INLINE void open(u32) {
    for (u32 i = threadIdx.x; i < 1 << place_bits; i += blockDim.x) {
      table().word[i] = vacant;
      table().count[i] = 0;
    }
  }
  template <class Here>
  static DYN_INLINE void count(const Here& context, u64 offset, Int cell, Mask inside) {
    if (!inside) return;
    u64* grid = context.bundle[0] + offset;
    const u32 word = static_cast<u32>(grid - context.launch.accumulators) + cell;
    const u32 place = word * 0x9E3779B9U >> (32 - place_bits);
    const u32 holder = atomicCAS(table().word + place, vacant, word);
    if (holder != word && holder != vacant) {
      merge_sum(grid + cell, 1ULL);
    } else if (atomicAdd(table().count + place, 1U) == ~0U) {
      merge_sum(grid + cell, 1ULL << 32);
    }
  }
  static DYN_INLINE void close(const Launch& launch, u64*, u32) {
    __syncthreads();
    for (u32 i = threadIdx.x; i < 1 << place_bits; i += blockDim.x) {
      if (table().count[i] != 0) merge_sum(launch.accumulators + table().word[i], table().count[i]);
    }
  }
};
#endif

}  // namespace dyn
