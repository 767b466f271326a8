// Where a bandcount marks the cells that it visits. A small grid is kept by each lane, close at hand, and
// merged into the bundle's when the orbit pauses.
#pragma once

#include "kernels/analyses/grid.hpp"

namespace dyn {

// `mark` and `merge` are told how many cells the grid has. `visited(lane)` gives the words of that lane's
// bundle.
struct DirectMarks {
  DYN_INLINE void clear() {}
  template <class F>
  DYN_INLINE void mark(u32, const Int& cell, const Mask& inside, F&& visited) {
    for_each_cell(cell, inside,
                  [&](int index, u32 at) { merge_or(visited(index) + at / 32, 1U << (at % 32)); });
  }
  template <class F>
  DYN_INLINE void merge(u32, F&&) const {}
};

#if DYN_GPU

// In shared memory.
template <u32 Room>
struct PrivateMarks {
  static constexpr u32 words = (Room + 31) / 32;

  static DYN_INLINE u32* word(u32 index) {
    __shared__ u32 grids[words * block_threads];
    return grids + index * block_threads + threadIdx.x;
  }

  DYN_INLINE void clear() {
    for (u32 i = 0; i < words; ++i) *word(i) = 0;
  }
  // No other thread touches the word; the atomic is just one instruction instead of three.
  template <class F>
  DYN_INLINE void mark(u32, u32 cell, Mask inside, F&&) {
    atomicOr(word(inside ? cell / 32 : 0), inside ? 1U << (cell % 32) : 0);
  }
  template <class F>
  DYN_INLINE void merge(u32 cells, F&& visited) const {
    for (u32 i = 0; 32 * i < cells; ++i) merge_or(visited(0) + i, *word(i));
  }
};
#else

// In vectors. Every word that the grid has is offered every mark, which the shift drops if it is another
// word's. So a larger grid is marked directly. A CPU
// predicts those branches, and one kernel serves all numbers of bins.
template <u32 Room>
struct PrivateMarks {
  static constexpr int word_bits = 8 * sizeof(Scalar);
  static constexpr int words = Room / word_bits;

  Int word[words];

  DYN_INLINE void clear() { fill(word, Int(0)); }
  template <class F>
  DYN_INLINE void mark(u32 cells, const Int& cell, const Mask& inside, F&& visited) {
    if (__builtin_expect(cells > Room, 0)) return DirectMarks().mark(cells, cell, inside, visited);
    const Int bit = select(inside, Int(1), Int(0));
    const auto offer = [&](int from, int to) {
      DYN_UNROLL_STAGES
      for (int i = from; i < to; ++i) word[i] = word[i] | (bit << (cell - Int(i * word_bits)));
    };
    offer(0, words / 2);
    if (cells > Room / 2) offer(words / 2, words);
  }
  template <class F>
  DYN_INLINE void merge(u32 cells, F&& visited) const {
    for (int index = 0; index < lane_count && cells <= Room; ++index) {
      for (u32 cell = 0; cell < cells; cell += 32)
        merge_or(visited(index) + cell / 32,
                 static_cast<u32>(lane(word[cell / word_bits], index) >> (cell % word_bits)));
    }
  }
};
#endif

// `Room` is 0 for a large grid.
template <u32 Room>
using Marks = Either<(Room > 0), PrivateMarks<Room>, DirectMarks>;

}  // namespace dyn
