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
  u64 keys[lane_count];  // of each lane's draws from normal()

  // The thread's lanes are the agents from `first` on, which stand at `places`. Draws depend on `step`.
  template <class Field>
  DYN_INLINE void look(const Field& field, Board<System>& board, const Places<System>& places, u32 first,
                       u64 step) {
    for (int i = 0; i < lane_count; ++i) keys[i] = (field.context.point[0] << 24) + first + i;
    const Real numbers = Real(static_cast<Scalar>(first)) + lane_numbers();
    Real words[System::agent_draws / 4 + 1][4];
    unrolled<(System::agent_draws + 3) / 4>([&](auto block) {
      random_words(System::agents_key() + (step << 8) + block.value, field.context.point, widen(numbers),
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
        x[j] = numbers;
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

  // How far the leaves lie along an axis.
  static constexpr int reach(int axis) {
    int most = 0;
    for (int j = 0; j < System::leaves; ++j) {
      const int distance = System::leaf_offset(3 * j + axis);
      if ((System::leaf_uses(j) & Use) != 0) most = larger(most, larger(distance, -distance));
    }
    return most;
  }

  template <int J>
  static DYN_INLINE Neighbour neighbour(int axis, const int (&site)[3]) {
    return axis == 0   ? Grid::template step<0, System::leaf_offset(3 * J)>(site[0])
           : axis == 1 ? Grid::template step<1, System::leaf_offset(3 * J + 1)>(site[1])
                       : Grid::template step<2, System::leaf_offset(3 * J + 2)>(site[2]);
  }

  // Lane by lane. On a CPU, most are spared the work of looking for an edge.
  template <class Cell, class Seen>
  static DYN_INLINE void fetch(const Cell* cells, const Places<System>& places,
                               Seen (&seen)[System::leaves]) {
    Mask inner = DYN_GPU ? no_lanes() : all_lanes();
    Places<System>::each_axis([&](auto axis) {
      constexpr int margin = reach(axis.value);
      const Real& index = places.index[axis.value];
      inner = both(inner, both(index >= Real(margin), index < Real(System::shape(axis.value) - margin)));
    });
    const Int offsets = places.offsets();
    for_each_lane(inner, [&](int i) DYN_INLINED {
      const Cell* own = cells + lane(offsets, i);
      each_cell([&](auto leaf) DYN_INLINED {
        constexpr int j = decltype(leaf)::value;
        constexpr int rows = System::leaf_offset(3 * j) * System::shape(1) + System::leaf_offset(3 * j + 1);
        constexpr i64 distance = i64{Grid::padded} * System::leaf_index(j) + i64{Grid::pitch} * rows +
                                 System::leaf_offset(3 * j + 2);
        set_lane(seen[j], i, own[distance]);
      });
    });
    for_each_lane(!inner, [&](int i) DYN_INLINED {
      int site[3] = {};
      Places<System>::each_axis(
          [&](auto axis) { site[axis.value] = static_cast<int>(lane(places.index[axis.value], i)); });
      each_cell([&](auto leaf) DYN_INLINED {
        constexpr int j = decltype(leaf)::value;
        constexpr u32 array = Grid::padded * System::leaf_index(j);
        set_lane(seen[j], i,
                 cells[array + Grid::offset_of(neighbour<j>(0, site).index, neighbour<j>(1, site).index,
                                               neighbour<j>(2, site).index)]);
      });
    });
  }

  template <class Field, class Cell>
  DYN_INLINE void read_cells(const Field& field, const Cell* cells, const Places<System>& places) {
    Either<is_same<Cell, Scalar>, Real, Int> seen[System::leaves];
    fetch(cells, places, seen);
    each_cell([&](auto leaf) DYN_INLINED {
      constexpr int j = decltype(leaf)::value;
      if constexpr (is_same<Cell, Scalar>) {
        x[j] = seen[j];
      } else {
        x[j] = narrow(widen(seen[j]));
      }
      Places<System>::each_axis([&](auto axis) {
        constexpr int distance = System::leaf_offset(3 * j + axis.value);
        if constexpr (System::edge(axis.value) == edge_constant && distance != 0) {
          const Real index = places.index[axis.value] + Real(distance);
          const Mask beyond = distance < 0 ? index < Real(0) : index >= Real(System::shape(axis.value));
          constexpr int variable = System::leaf_index(j);
          x[j] = select(beyond, Real(field.beyond_edge(variable)), x[j]);
        }
      });
    });
  }
};

}  // namespace dyn
