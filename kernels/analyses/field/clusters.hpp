// Counts a lattice's connected groups of equal values other than 0, at the end of its orbit. Sites that touch
// at a corner are connected, and so are those that meet across a periodic edge.
#pragma once

#include "kernels/analyses/components.hpp"
#include "kernels/field/orbit.hpp"

namespace dyn {

struct FieldClusterKeys {
  DYN_KEY(Terms, term);
  DYN_KEY(Size, term_means);
  DYN_KEY(Result, clusters_result);
};

template <class Settings>
struct FieldClusters : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  using Grid = Sites<System>;
  static constexpr Hooks hooks = field_observer;
  // Each site's value, and then its parent in a Forest.
  static constexpr u64 scratch_values = (u64{Grid::padded} * (sizeof(Scalar) + sizeof(u32))) / 8;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor&) {}
  DYN_INLINE void reset(Field&) {}
  DYN_INLINE u64 due(const FieldClock&, u64) const { return never; }
  DYN_INLINE void visit(Field&) {}

  DYN_COLD void finish(Field& field, Outcome& outcome) {
    const i32 found = outcome.whole ? count(field) : -1;
    if (field.team.leads()) *field.context.template result<i32>(Settings::clusters_result, 0) = found;
  }

 private:
  DYN_INLINE i32 count(Field& field) const {
    FieldTeam<System>& team = field.team;
    auto* values = reinterpret_cast<Scalar*>(this->scratch);
    auto* parent = reinterpret_cast<u32*>(values + Grid::padded);
    team.sync();
    field.template take_means<Settings::term_means>();
    Grid::each(team, [&](const Site& site) {
      Real value[1];
      field.evaluate(site, DYN_FUNCTION(Settings::term), value);
      store(value[0], values + site.offset);
      for (u32 i = 0; i < lane_count; ++i) parent[site.offset + i] = site.offset + i;
    });
    team.sync();
    // Only the threads of a GPU can share a forest.
    const auto each_member = [&](auto&& visit) {
      if (!DYN_GPU && !team.leads()) return;
      DYN_ROLLED
      for (u32 offset = team.rank(); offset < Grid::padded; offset += DYN_GPU ? team.size() : 1) {
        const Site site = Grid::at(offset);
        if (site.at[2] < Grid::columns && values[offset] != 0) visit(site);
      }
    };
    each_member([&](const Site& site) { join_neighbours(values, parent, site); });
    team.sync();
    u64 roots = 0;
    each_member([&](const Site& site) { roots += Forest::read(parent, site.offset) == site.offset ? 1 : 0; });
    return static_cast<i32>(team.template combine<true>(roots));
  }

  // Half of the directions are enough, as the neighbours take the opposite ones.
  static DYN_INLINE void join_neighbours(const Scalar* values, u32* parent, const Site& site) {
    constexpr int directions = System::rank == 1 ? 1 : System::rank == 2 ? 4 : 13;
    DYN_ROLLED
    for (int direction = 14; direction < 14 + directions; ++direction) {
      int index[3] = {site.at[0] + direction / 9 - 1, site.at[1] + direction / 3 % 3 - 1,
                      site.at[2] + direction % 3 - 1};
      bool exists = true;
      unrolled<3>([&](auto number) {
        constexpr int axis = decltype(number)::value;
        if constexpr (System::edge(axis) == edge_periodic) {
          index[axis] = Grid::template along<axis>(index[axis]).index;
        } else {
          exists = exists && index[axis] >= 0 && index[axis] < System::shape(axis);
        }
      });
      const u32 other = Grid::offset_of(index[0], index[1], index[2]);
      if (exists && values[other] == values[site.offset]) Forest::join(parent, site.offset, other);
    }
  }
};

}  // namespace dyn
