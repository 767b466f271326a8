// Keeps the last `size` entries of a sequence in a row of memory.
#pragma once

#include "kernels/keys.hpp"
#include "kernels/lanes.hpp"

namespace dyn {

template <class T>
DYN_INLINE void reverse(T* first, T* last) {
  while (last - first > 1) exchange(*first++, *--last);
}

// Makes row[first] the first of `size` values.
template <class T>
DYN_INLINE void rotate(T* row, u64 size, u64 first) {
  if (first == 0 || first == size) return;
  reverse(row, row + first);
  reverse(row + first, row + size);
  reverse(row, row + size);
}

struct RingKeys {
  DYN_KEY(Count, count);
  DYN_KEY(Rounded, ring_size);  // the same, which spares each step a slow conversion
};

struct Ring {
  Real next;  // where the next entry goes
  Mask full;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(next, full);
  }

  DYN_INLINE void reset() {
    next = Real(0);
    full = no_lanes();
  }

  // Calls store(lane, place) for each lane that has a new entry.
  template <class F>
  DYN_INLINE void push(Scalar size, const Mask& lanes, F&& store) {
    Scalar places[lane_count];
    spill(next, places);
    for_each_lane(lanes, [&](int i) { store(i, static_cast<u32>(places[i])); });
    next = select(lanes, next + Real(1), next);
    const Mask wrapped = next == Real(size);
    full = full || wrapped;
    next = select(wrapped, Real(0), next);
  }

  // The next entry replaces the newest.
  DYN_INLINE void pop(Scalar size, const Mask& lanes) {
    next = select(lanes, select(next == Real(0), Real(size), next) - Real(1), next);
  }

  DYN_INLINE u32 entries(u32 size, int index) const { return is_set(full, index) ? size : end(index); }
  // One past the newest entry.
  DYN_INLINE u32 end(int index) const { return static_cast<u32>(lane(next, index)); }
};

}  // namespace dyn
