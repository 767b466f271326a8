// The slabs of a tile that a pipeline has at hand, in a GPU's shared memory or a CPU's cache. There is a
// *window* on the input of each sweep, and for a PDE one on the sum of the slopes. A window is a circular
// buffer, in which each new band replaces the oldest slabs.
#pragma once

#include "kernels/field/tiles.hpp"

namespace dyn {

template <class System>
struct Windows {
  using Cut = Tiles<System>;
  static constexpr int variables = System::dimension;
  static constexpr int reach = Cut::reach(0);
  static constexpr int sums = Cut::depth;  // that window's number

  static constexpr int row_cells = Cut::extent(2);
  static constexpr int array_cells = Cut::extent(1) * row_cells;
  static constexpr int slab_cells = Cut::layers * variables * array_cells;
  static constexpr u32 slab_bytes = slab_cells * sizeof(Scalar);

  // The first window also holds the band that a GPU is fetching, and a PDE's state until its last stage.
  static constexpr int first_slabs = (DYN_GPU ? 2 : 1) * Cut::band + (System::continuous ? 4 : 2) * reach;
  static constexpr int later_slabs = Cut::band + 2 * reach;
  static constexpr int sum_slabs = System::continuous ? Cut::band + 3 * reach : 0;
  // Lanes whose results nobody needs can read past either end.
  static constexpr int guard = DYN_GPU ? 0 : Cut::margin(2);
  static constexpr u32 cells =
      (first_slabs + (Cut::depth - 1) * later_slabs + sum_slabs) * slab_cells + 2 * guard;

  // A place in a window, from which the following slabs are quickly found. It counts in bytes.
  struct Cursor {
    u8* base;
    u32 offset;
    u32 length;

    DYN_INLINE Scalar* at(int slabs_on, int layer, int variable) const {
      const u32 ahead = offset + slabs_on * slab_bytes;
      return reinterpret_cast<Scalar*>(base + (slabs_on == 0 ? offset : smaller(ahead, ahead - length))) +
             (layer * variables + variable) * array_cells;
    }
  };

  Scalar* memory;
  Region tile;

  DYN_INLINE Cursor cursor(int window, int slab, int row, int column) const {
    constexpr int lowest = -(2 * Cut::depth + 1) * reach;
    const auto count = static_cast<u32>(slab - lowest);
    const bool of_sums = System::continuous && window == sums;
    const u32 slabs = window == 0 ? first_slabs : of_sums ? sum_slabs : later_slabs;
    const u32 turn = window == 0 ? count % first_slabs
                     : of_sums   ? count % larger(sum_slabs, 1)
                                 : count % later_slabs;
    const int before = window == 0 ? 0 : first_slabs + (window - 1) * later_slabs;
    const int within = (row - corner(1)) * row_cells + (column - corner(2));
    // A GPU saves an addition for each slab. A CPU finds the slabs once for a whole row.
    const int in_offset = DYN_GPU ? within : 0;
    return {reinterpret_cast<u8*>(memory + guard + before * slab_cells + (within - in_offset)),
            turn * slab_bytes + in_offset * u32{sizeof(Scalar)}, slabs * slab_bytes};
  }

  // Once a band has been written, this gives it its ghosts, and waits for the block. Sweeps then need not
  // know of edges. `beyond` has a lattice's fixed values.
  DYN_INLINE void complete(int window, int first, int layers, const Real (&beyond)[variables]) const {
    FieldTeam<System>::sync_part();
    // The order decides how the values beyond a corner are rounded.
    set_ghosts<2>(window, first, layers, beyond);
    set_ghosts<1>(window, first, layers, beyond);
    set_ghosts<0>(window, first, layers, beyond);
  }

 private:
  DYN_INLINE int corner(int side) const {
    return (Cut::is_cut(side) ? tile.low[side] : 0) - Cut::margin(side);
  }

  template <int Side>
  DYN_INLINE void set_ghosts(int window, int first, int layers, const Real (&beyond)[variables]) const {
    constexpr int deep = Cut::reach(Side);
    if constexpr (deep != 0 && !Cut::wraps(Side)) {
      const int low = Side == 0 ? first : corner(Side);
      const int high = low + (Side == 0 ? Cut::band : Cut::extent(Side));
      if (low > (Side == 0 ? deep : -1) && high <= Cut::size(Side)) return;
      constexpr u32 slabs = Side == 0 ? 2 * deep : Cut::band;
      constexpr u32 rows = Side == 1 ? 2 * deep : Cut::extent(1);
      constexpr u32 columns = Side == 2 ? 2 * deep : row_cells / lane_count;
      FieldTeam<System>::template each_in_part<slabs * rows * columns>([&](u32 i) DYN_INLINED {
        const int place[3] = {static_cast<int>(i / (rows * columns)), static_cast<int>(i / columns % rows),
                              static_cast<int>(i % columns)};
        const int ghost = place[Side] - deep + (place[Side] < deep ? 0 : Cut::size(Side));
        const Neighbour image = Sites<System>::template along<Cut::axis_of(Side)>(ghost);
        // A slab of ghosts is due when the band has come to both it and its image.
        const int due = Side == 0 ? larger(ghost, image.index) : ghost;
        if (due < low || due >= high) return;
        const auto at = [&](int index) DYN_INLINED {
          return cursor(window, Side == 0 ? index : first + place[0],
                        Side == 1 ? index : corner(1) + place[1],
                        Side == 2 ? index : corner(2) + place[2] * lane_count);
        };
        reflect<Side == 2>(at(ghost), at(image.index), at(image.nearest), image.outside, layers, beyond);
      });
      FieldTeam<System>::sync_part();
    }
  }

  template <bool OneLane>
  static DYN_INLINE void reflect(const Cursor& ghost, const Cursor& image, const Cursor& end, bool is_held,
                                 int layers, const Real (&beyond)[variables]) {
    DYN_ROLLED
    for (int layer = 0; layer < layers; ++layer) {
      unrolled<variables>([&](auto v) DYN_INLINED {
        const auto read = [&](const Cursor& from) DYN_INLINED {
          const Scalar* cell = from.at(0, layer, v.value);
          return OneLane ? Real(*cell) : load(cell);
        };
        const Real value = !is_held             ? read(image)
                           : System::continuous ? Real(2) * read(end) - read(image)
                           : layer == 0         ? beyond[v.value]
                                                : Real(0);
        if constexpr (OneLane) {
          *ghost.at(0, layer, v.value) = lane(value, 0);
        } else {
          store(value, ghost.at(0, layer, v.value));
        }
      });
    }
  }
};

// Each part of a team has its own.
template <class System>
struct WindowMemory {
#if DYN_GPU
  DYN_INLINE Scalar* data() {
    extern __shared__ __align__(16) Scalar given_at_launch[];
    return given_at_launch;
  }
#else
  // Zeros, since lanes that nobody needs must not meet denormal numbers, which are slow.
  alignas(64) Scalar cells[Windows<System>::cells] = {};

  DYN_INLINE Scalar* data() { return cells; }
#endif
};

}  // namespace dyn
