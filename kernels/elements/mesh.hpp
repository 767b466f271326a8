// The mesh's tables, its nodes as the sites of a field, and ways to share loops among threads.
#pragma once

#include "kernels/elements/tables.hpp"
#include "kernels/field/orbit.hpp"

// A long phase of the work, which is compiled once for all its callers.
#if DYN_GPU
#define DYN_PHASE DYN_APART
#else
#define DYN_PHASE DYN_HOT_LOOP
#endif

namespace dyn {

template <class System>
struct MeshOf {
  static constexpr int space = System::space;
  static constexpr int variables = System::dimension;
  static constexpr int corners = space + 1;
  static constexpr int cell_nodes = System::element_order == 1 ? corners : corners * (corners + 1) / 2;
  static constexpr int cell_unknowns = cell_nodes * variables;
  static constexpr PointLeaves leaf() { return {variables, space}; }

  template <class T = u32>
  static DYN_INLINE const T* table(MeshTable which) {
    return reinterpret_cast<const T*>(System::mesh_table(which));  // NOLINT(performance-no-int-to-ptr)
  }
  static DYN_INLINE const MeshLayout& layout() { return *table<MeshLayout>(table_layout); }
  static DYN_INLINE u32 nodes() { return static_cast<u32>(System::nodes()); }
  // Calls visit(point) for each point of a rule.
  template <class F>
  static DYN_INLINE void each_point(QuadratureRule rule, F&& visit) {
    const u32* starts = layout().rule_starts;
    DYN_ROLLED
    for (u32 point = starts[rule], end = starts[rule + 1]; point < end; ++point) visit(point);
  }
  // Of an array with a value for each node.
  static DYN_INLINE u32 pitch() { return (nodes() + strip_items - 1) / strip_items * strip_items; }
};

// A *squad* takes one small front together: a warp, or one CPU thread. Loops are shared out among a *group*,
// which is a squad or the whole team.
#if DYN_GPU
constexpr u32 squad_threads = 32;

struct WarpSquad {
  static DYN_INLINE constexpr u32 size() { return squad_threads; }
  static DYN_INLINE u32 rank() { return threadIdx.x % squad_threads; }
  static DYN_INLINE void sync() { __syncwarp(); }
};

template <class System>
DYN_INLINE WarpSquad own_squad(const Launch&) {
  return {};
}
#else
constexpr u32 squad_threads = 1;

// It is a team of one, so that the solver is compiled once for both.
template <class System>
DYN_INLINE FieldTeam<System> own_squad(Launch launch) {
  launch.team_rank = 0;
  launch.team_size = 1;
  return FieldTeam<System>(launch);
}
#endif

// Calls visit(i) for each i below `count`, on one thread of the group.
template <class Group, class F>
DYN_INLINE void share(const Group& group, u32 count, F&& visit) {
#if DYN_GPU
  DYN_ROLLED
  for (u32 i = group.rank(); i < count; i += group.size()) visit(i);
#else
  u32 begin = 0, end = count;
  if (__builtin_expect(group.size() > 1, 0)) {
    begin = static_cast<u32>(u64{count} * group.rank() / group.size());
    end = static_cast<u32>(u64{count} * (group.rank() + 1) / group.size());
  }
  for (u32 i = begin; i < end; ++i) visit(i);
#endif
}

// The same for the entries of a table: visit(line, begin, end). A CPU thread gets whole lines, and
// neighbouring GPU threads get neighbouring entries.
template <class Group, class F>
DYN_INLINE void share_lines(const Group& group, u32 lines, u32 width, F&& visit) {
  if constexpr (DYN_GPU) {
    share(group, lines * width, [&](u32 i) { visit(i / width, i % width, i % width + 1); });
  } else {
    share(group, lines, [&](u32 line) { visit(line, 0, width); });
  }
}

// How many vectors of lanes hold so many values.
DYN_INLINE constexpr u32 vectors_for(u32 values) { return (values + lane_count - 1) / lane_count; }

// The lanes, counted from `index`, that lie among the `count` from `first` on.
DYN_INLINE Mask among(u32 index, u32 first, u32 count) {
#if DYN_GPU
  return index - first < count;
#else
  const Real place = lane_numbers() + Real(static_cast<Scalar>(static_cast<i32>(index - first)));
  return both(place >= Real(0), place < Real(static_cast<Scalar>(count)));
#endif
}

template <OnMesh System>
struct Tiles<System> {
  static constexpr int depth = 0;
};

// A point of quadrature, where the leaves are known already. Its `at[0]` tells it from a node.
struct InnerSite : Site {
  const Real* leaves;
};

// Analyses take extremes at the nodes. A field's sum() is over inner sites, with weights that add up to
// `count`.
template <OnMesh System>
struct Sites<System> {
  static constexpr u32 count = 1;
  static constexpr u32 chunks = 256;  // partial sums

  static DYN_INLINE bool is_inner(const Site& site) { return site.at[0] != 0; }
  static DYN_INLINE u32 number(const Site& site) { return site.offset; }
  static DYN_INLINE Mask valid(const Site& site) {
    return is_inner(site) ? no_lanes() : among(site.offset, 0, MeshOf<System>::nodes());
  }

  template <class F>
  static DYN_INLINE void each(const FieldTeam<System>& team, F&& visit) {
    share(team, vectors_for(MeshOf<System>::nodes()), [&](u32 i) { visit(Site{{0, 0, 0}, i * lane_count}); });
  }
};

}  // namespace dyn
