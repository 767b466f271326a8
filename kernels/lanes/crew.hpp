// A scan too small to fill a GPU can give each orbit a crew of neighbouring threads. All compute the same,
// except while cruising, when each carries one of the tangent vectors.
#pragma once

#include "kernels/lanes/scalar.hpp"
#include "kernels/lanes/simd.hpp"

namespace dyn::crew {

#if DYN_GPU && DYN_CREW > 1
constexpr u32 size = DYN_CREW;

DYN_INLINE int member() { return static_cast<int>(threadIdx.x % size); }
DYN_INLINE u32 lanes() { return (~0U >> (32 - size)) << (threadIdx.x % 32 / size * size); }
DYN_INLINE bool all(bool wish) { return __all_sync(lanes(), wish) != 0; }

// The threads that run together just now. A warp would take an exchange under each crew's own mask in turn.
struct Warp {
  u32 threads = __activemask();

  DYN_INLINE bool agrees(bool wish) const { return __all_sync(threads, wish) != 0; }
  DYN_INLINE bool has_whole_crews() const { return agrees((threads & lanes()) == lanes()); }
  template <class T>
  DYN_INLINE T value_of(int other, T value) const {
    return __shfl_sync(threads, value, other, size);
  }
};
#else
constexpr u32 size = 1;

DYN_INLINE int member() { return 0; }
DYN_INLINE bool all(bool wish) { return wish; }

struct Warp {
  DYN_INLINE bool agrees(bool wish) const { return neighbours_agree(wish); }
  DYN_INLINE bool has_whole_crews() const { return true; }
  template <class T>
  DYN_INLINE T value_of(int, const T& value) const {
    return value;
  }
};
#endif

}  // namespace dyn::crew
