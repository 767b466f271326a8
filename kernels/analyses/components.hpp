// Counts the connected groups of set cells in a bit grid. Cells that touch at a corner are connected.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

// Sets of cells, as trees in an array of parents. A root is its own parent.
struct Forest {
  static DYN_INLINE u32 read(const u32* parent, u32 cell) { return read_shared(parent + cell); }

  // A parent only ever falls, and always to a cell of the same group, so threads need no locks.
  static DYN_INLINE u32 root(u32* parent, u32 cell) {
    for (u32 above = read(parent, cell); above != cell; above = read(parent, cell)) {
      const u32 further = read(parent, above);
      if (further != above) exchange_min(parent + cell, further);
      cell = further;
    }
    return cell;
  }

  static DYN_INLINE void join(u32* parent, u32 a, u32 b) {
    while (true) {
      a = root(parent, a);
      b = root(parent, b);
      if (a == b) return;
      if (a < b) exchange(a, b);
      const u32 old = exchange_min(parent + a, b);
      if (old == a) return;
      a = old;  // Another thread linked it first: that link must be kept too.
    }
  }
};

// `Shape` gives rank, bins(axis) and cells(). Each thread of the team gets its share of the count.
template <class Shape>
class Components {
 public:
  static DYN_INLINE u32 words() { return static_cast<u32>((Shape::cells() + 31) / 32); }

  // Above one dimension the team's scratch must hold a word for each cell.
  static DYN_INLINE u32 count(const BundleTeam& team, const u32* bits) {
    u32 found = 0;
    if constexpr (Shape::rank == 1) {
      for (u32 i = team.rank; i < words(); i += team.size) {
        const u32 set_before = bits[i] << 1 | (i == 0 ? 0 : bits[i - 1] >> 31);
        found += scalar::count_bits(bits[i] & ~set_before);
      }
    } else {
      u32* parent = team.scratch;
      for_each_set(team, bits, [&](u32 cell) { parent[cell] = cell; });
      for_each_set(team, bits, [&](u32 cell) { join_earlier_neighbours(bits, parent, cell); });
      for_each_set(team, bits, [&](u32 cell) { found += Forest::read(parent, cell) == cell ? 1 : 0; });
    }
    return found;
  }

 private:
  template <class F>
  static DYN_INLINE void for_each_set(const BundleTeam& team, const u32* bits, F&& visit) {
    for (u32 i = team.rank; i < words(); i += team.size) {
      for (u32 rest = bits[i]; rest != 0; rest &= rest - 1) visit(i * 32 + scalar::lowest_bit(rest));
    }
    BundleTeam::sync();
  }

  static DYN_INLINE void join_earlier_neighbours(const u32* bits, u32* parent, u32 cell) {
    u32 directions = 1;
    u32 own_bin[Shape::rank];
    u32 rest = cell;
    DYN_UNROLL
    for (int axis = Shape::rank - 1; axis >= 0; --axis) {
      directions *= 3;
      own_bin[axis] = rest % static_cast<u32>(Shape::bins(axis));
      rest /= static_cast<u32>(Shape::bins(axis));
    }
    // Directions count in base 3; the first half lead to earlier cells.
    for (u32 direction = 0; direction < directions / 2; ++direction) {
      u32 neighbour = 0;
      u32 stride = 1;
      u32 digits = direction;
      bool exists = true;
      DYN_UNROLL
      for (int axis = Shape::rank - 1; axis >= 0; --axis) {
        const auto bins = static_cast<u32>(Shape::bins(axis));
        const u32 bin = own_bin[axis] + digits % 3 - 1;
        exists = exists && bin < bins;
        neighbour += bin * stride;
        stride *= bins;
        digits /= 3;
      }
      if (exists && ((bits[neighbour / 32] >> (neighbour % 32)) & 1) != 0)
        Forest::join(parent, cell, neighbour);
    }
  }
};

}  // namespace dyn
