// A field's sites. It has three axes, of which the first may be of size 1. Rows along the last axis are
// padded to whole *strips* of 32 sites: a warp, a word of bits, or a few SIMD vectors.
#pragma once

#include "kernels/field/edges.hpp"
#include "kernels/field/team.hpp"

namespace dyn {

template <int Value>
struct Index {
  static constexpr int value = Value;
};

// Calls visit(Index<i>) for each i below Count.
template <int Count, int First = 0, class F>
DYN_INLINE void unrolled(F&& visit) {
  if constexpr (Count == 1) {
    visit(Index<First>{});
  } else if constexpr (Count > 1) {
    unrolled<Count / 2, First>(visit);
    unrolled<Count - Count / 2, First + Count / 2>(visit);
  }
}

// The first of as many neighbours in a row as there are lanes.
struct Site {
  int at[3];
  u32 offset;
};

struct Neighbour {
  int index;    // along the axis; within the field
  int nearest;  // the same, if the edge were a wall
  bool outside;
};

template <class System>
struct Sites {
  static constexpr int columns = System::shape(2);
  static constexpr u32 rows = System::shape(0) * System::shape(1);
  static constexpr u32 pitch = (columns + 31) / 32 * 32;
  static constexpr u32 padded = rows * pitch;
  static constexpr u32 count = rows * columns;

  static DYN_INLINE Site at(u32 offset) {
    const u32 row = rows == 1 ? 0 : offset / pitch;
    const u32 plane = System::shape(0) == 1 ? 0 : row / System::shape(1);
    return {{static_cast<int>(plane), static_cast<int>(row - plane * System::shape(1)),
             static_cast<int>(offset - row * pitch)},
            offset};
  }
  // In a result, which has no padding.
  static DYN_INLINE u32 number(const Site& site) {
    return site.offset - site.offset / pitch * (pitch - columns);
  }

  static DYN_INLINE Mask valid(const Site& site) {
    const int left = columns - site.at[2];
    return columns % 32 == 0 || left >= lane_count ? all_lanes() : mask_of(left > 0 ? (1ULL << left) - 1 : 0);
  }

  // Lanes past the end of a periodic row stand for its first sites.
  static constexpr bool lanes_wrap = System::edge(2) == edge_periodic && columns % lane_count != 0;
  static DYN_INLINE int column_of(const Site& site, int index) {
    return lanes_wrap ? (site.at[2] + index) % columns : site.at[2] + index;
  }
  static DYN_INLINE Real wrapped_columns(const Real& indices) {
    const Real length = static_cast<Scalar>(columns);
    return lanes_wrap ? select(indices < length, indices, indices - length) : indices;
  }

  // Whether any lane is at an end of an axis that has ends.
  static DYN_INLINE bool touches_end(const Site& site) {
    bool found = false;
    unrolled<3>([&](auto number) {
      constexpr int axis = decltype(number)::value;
      if constexpr (System::edge(axis) != edge_periodic)
        found = found || site.at[axis] == 0 ||
                site.at[axis] + (axis == 2 ? lane_count : 1) >= System::shape(axis);
    });
    return found;
  }

  template <class F>
  static DYN_INLINE void each(const FieldTeam<System>& team, F&& visit) {
    if constexpr (DYN_GPU || rows < 16) {
      team.template each<padded / lane_count>([&](u32 i) {
        const Site site = at(i * lane_count);
        if (columns % 32 == 0 || site.at[2] < columns) visit(site);
      });
    } else {
      team.template each<rows>([&](u32 row) {
        for (Site site = at(row * pitch); site.at[2] < columns;
             site.at[2] += lane_count, site.offset += lane_count)
          visit(site);
      });
    }
  }

  // `index` lies less than the axis's size beyond it.
  template <int Axis>
  static DYN_INLINE Neighbour along(int index) {
    constexpr int size = System::shape(Axis);
    constexpr int edge = System::edge(Axis);
    const bool below = index < 0;
    const bool above = index >= size;
    if constexpr (edge == edge_periodic) {
      const int wrapped = (size & (size - 1)) == 0 ? index & (size - 1)
                          : below                  ? index + size
                          : above                  ? index - size
                                                   : index;
      return {wrapped, wrapped, false};
    } else {
      constexpr int between = edge == edge_mirror || edge == edge_constant ? 1 : 0;
      const int mirrored = below ? -index - between : above ? 2 * size - 2 + between - index : index;
      const int nearest = below ? 0 : above ? size - 1 : index;
      return {mirrored, edge == edge_odd ? nearest : mirrored,
              (below || above) && (edge == edge_constant || edge == edge_odd)};
    }
  }

  template <int Axis, int Distance>
  static DYN_INLINE Neighbour step(int index) {
    return Distance == 0 ? Neighbour{index, index, false} : along<Axis>(index + Distance);
  }

  static DYN_INLINE u32 offset_of(int plane, int row, int column) {
    return (static_cast<u32>(plane) * System::shape(1) + row) * pitch + column;
  }

  // Adds up a term over all sites, in an order that depends on the shape alone: strip upon strip within
  // chunks, a tree over the 32 places of a strip, and then the same over the chunks. It synchronises.
  static constexpr u32 chunk_strips = 8 * ((padded + (1 << 18) - 1) >> 18);
  static constexpr u32 chunks = (padded / 32 + chunk_strips - 1) / chunk_strips;

  // `partial` has room for the chunks.
  template <class F>
  static DYN_INLINE double sum(FieldTeam<System>& team, double* partial, F&& term) {
    const auto of_chunk = [&](u32 chunk) {
      const u32 first = chunk * chunk_strips;
      return add_strips(first, smaller(first + chunk_strips, padded / 32), [&](u32 offset) {
        const Site site = at(offset);
        if (columns % 32 != 0 && site.at[2] >= columns) return Wide(0.0);
        return select(valid(site), as_wide(term(site)), Wide(0.0));
      });
    };
    double total = 0;
    if constexpr (chunks == 1 && (!DYN_GPU || System::team_threads == 32)) {
      total = of_chunk(0);
    } else {
      constexpr u32 together = DYN_GPU ? 32 : 1;
      for (u32 chunk = team.scattered_rank() / together; chunk < chunks; chunk += team.size() / together) {
        const double value = of_chunk(chunk);
        if (team.rank() % together == 0) partial[chunk] = value;
      }
      team.sync();
      total = chunks == 1 ? partial[0] : add_strips(0, (chunks + 31) / 32, [&](u32 first) {
        Wide values = 0.0;
        for (u32 i = 0; i < lane_count && first + i < chunks; ++i) set_lane(values, i, partial[first + i]);
        return values;
      });
    }
    team.sync();
    return total;
  }

#if DYN_GPU
  // The tree over the places of a strip.
  static DYN_INLINE double add_in_warp(double total) {
    for (int distance = 16; distance != 0; distance /= 2) total += __shfl_xor_sync(~0U, total, distance);
    return total;
  }
#endif

 private:
  template <class T>
  static DYN_INLINE Wide as_wide(const T& value) {
    if constexpr (sizeof(T) == sizeof(Wide)) {
      return value;
    } else {
      return widen(value);
    }
  }

  template <class F>
  static DYN_INLINE double add_strips(u32 first, u32 end, F&& values_at) {
#if DYN_GPU
    double total = 0;
    u32 strip = first;
    if constexpr (chunk_strips > 16) {
      // The order leaves few warps with work, so each must have many loads under way.
      DYN_ROLLED
      for (; strip + 16 <= end; strip += 16) {
        double values[16];
        unrolled<16>([&](auto i) { values[i.value] = values_at(32 * (strip + i.value) + threadIdx.x % 32); });
        unrolled<16>([&](auto i) { total += values[i.value]; });
      }
      DYN_ROLLED
      for (; strip < end; ++strip) total += values_at(32 * strip + threadIdx.x % 32);
    } else {
      for (; strip < end; ++strip) total += values_at(32 * strip + threadIdx.x % 32);
    }
    return add_in_warp(total);
#else
    Wide parts[32 / lane_count];
    fill(parts, Wide(0.0));
    for (u32 offset = 32 * first; offset < 32 * end; offset += lane_count)
      parts[offset % 32 / lane_count] = parts[offset % 32 / lane_count] + values_at(offset);
    double places[32];
    for (int i = 0; i < 32 / lane_count; ++i) spill(parts[i], places + i * lane_count);
    for (int distance = 16; distance != 0; distance /= 2) {
      for (int i = 0; i < distance; ++i) places[i] += places[i + distance];
    }
    return places[0];
#endif
  }
};

DYN_INLINE Real load(const Scalar* from) {
#if DYN_GPU
  return *from;
#else
  Real value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
#endif
}

// Unlike spill(), it tells the compiler that no pointer or count has changed.
DYN_INLINE void store(const Real& value, Scalar* to) {
#if DYN_GPU
  *to = value;
#else
  // NOLINTNEXTLINE(modernize-use-using): GCC needs typedef
  typedef native::Vector<Scalar> Unaligned __attribute__((aligned(sizeof(Scalar))));
  for (int i = 0; i < Real::parts; ++i) reinterpret_cast<Unaligned*>(to)[i] = value.part[i];
#endif
}

// 0, 1, 2, ... From a table, since GCC would run a loop that fills the lanes again at every site.
DYN_INLINE Real lane_numbers() {
#if DYN_GPU
  return 0;
#else
  static constexpr Scalar numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return load(numbers);
#endif
}

// Lane by lane.
template <class F>
DYN_INLINE Real from_lanes(F&& value_of) {
  Scalar values[lane_count];
  for (int i = 0; i < lane_count; ++i) values[i] = value_of(i);
  return load(values);
}

}  // namespace dyn
