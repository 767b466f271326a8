// What the agents of a squad see: the leaves that their functions are given.
#pragma once

#include "kernels/agents/board.hpp"
#include "kernels/field/base.hpp"
#include "kernels/flow/normals.hpp"

namespace dyn {

// `Use` tells for which functions.
template <class System, LeafUse Use>
struct View {
  using Grid = Sites<System>;

  Real x[System::leaves];
  u64 keys[lane_count];  // of each lane's random draws

  // The thread's lanes are the agents from `first` on, which stand at `places`. Draws depend on `step`.
  template <class Field>
  DYN_INLINE void look(const Field& field, Board<System>& board, const Places<System>& places, u32 first,
                       u64 step) {
    for (int i = 0; i < lane_count; ++i) keys[i] = (field.context.point[0] << 30) + first + i;
    Real words[System::agent_draws / 4 + 1][4];
    unrolled<(System::agent_draws + 3) / 4>([&](auto block) {
      random_words(System::agents_key() + block.value, keys, Wide(bit_cast<double>(step + (1ULL << 62))),
                   words[block.value]);
    });
    board.with_cells([&](const auto* cells) DYN_INLINED { read_cells(field, cells, places); });
    unrolled<System::leaves>([&](auto leaf) {
      constexpr int j = decltype(leaf)::value;
      constexpr int which = System::leaf_index(j);
      constexpr int kind = System::leaf_kind(j);
      if constexpr ((System::leaf_uses(j) & Use) == 0) {
        x[j] = Real(0);
      } else if constexpr (kind == leaf_coordinate) {
        constexpr int distance = System::leaf_offset(3 * j + which);
        x[j] = Field::template mirrored<which, distance>(places.index[which] + Real(distance));
      } else if constexpr (kind == leaf_mean) {
        x[j] = field.mean[0][which];
      } else if constexpr (kind == leaf_own_value) {
        x[j] = load(field.colony.values(which) + first);
      } else if constexpr (kind == leaf_number) {
        x[j] = Real(static_cast<Scalar>(first)) + lane_numbers();
      } else if constexpr (kind == leaf_draw) {  // Single precision rounds the largest words up to 2^32.
        x[j] = lesser(words[which / 4][which % 4] * Real(0x1p-32), Real(1 - epsilon / 2));
      }
    });
  }

  // For normal(), whose steps are kept apart from those at which the sites draw.
  DYN_INLINE Moment moment(u64 n, u64 step) const { return {Wide(static_cast<double>(n)), ~step, keys}; }

 private:
  // Calls visit(leaf) for those that are cells.
  template <class F>
  static DYN_INLINE void each_cell(F&& visit) {
    unrolled<System::leaves>([&](auto leaf) DYN_INLINED {
      if constexpr (System::leaf_kind(leaf.value) == leaf_value && (System::leaf_uses(leaf.value) & Use) != 0)
        visit(leaf);
    });
  }

  template <int J, class Field, class Cell>
  static DYN_INLINE Scalar read(const Field& field, const Cell* cells, int i, int j, int k) {
    constexpr int variable = System::leaf_index(J);
    const Neighbour plane = Grid::template step<0, System::leaf_offset(3 * J)>(i);
    const Neighbour row = Grid::template step<1, System::leaf_offset(3 * J + 1)>(j);
    const Neighbour column = Grid::template step<2, System::leaf_offset(3 * J + 2)>(k);
    if (plane.outside || row.outside || column.outside) return field.beyond_edge(variable);
    return static_cast<Scalar>(
        cells[variable * Grid::padded + Grid::offset_of(plane.index, row.index, column.index)]);
  }

  template <class Field, class Cell>
  DYN_INLINE void read_cells(const Field& field, const Cell* cells, const Places<System>& places) {
    const Int index[3] = {truncate(places.index[0]), truncate(places.index[1]), truncate(places.index[2])};
    Scalar seen[System::leaves][lane_count];
    DYN_ROLLED
    for (int i = 0; i < lane_count; ++i) {
      const auto along = [&](int axis) {
        return axis < 3 - System::rank ? 0 : static_cast<int>(lane(index[axis], i));
      };
      const int plane = along(0), row = along(1), column = along(2);
      each_cell([&](auto leaf) DYN_INLINED {
        seen[leaf.value][i] = read<leaf.value>(field, cells, plane, row, column);
      });
    }
    each_cell([&](auto leaf) DYN_INLINED { x[leaf.value] = load(seen[leaf.value]); });
  }
};

}  // namespace dyn
