// The domain of a box. Its corner nodes come first, in the order of a field's sites.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/elements/domain.hpp"

namespace dynscan {
namespace {

using Index = std::uint32_t;

// Kuhn's triangulation: a simplex for each order in which the axes can be walked from a cell's first corner
// to its last.
void add_simplices(Index first, const Mesh::Indices& strides, Mesh& mesh) {
  std::vector<int> walk(strides.size());
  std::iota(walk.begin(), walk.end(), 0);
  do {
    mesh.cells.push_back(first);
    bool mirrored = false;
    for (std::size_t step = 0; step < walk.size(); ++step) {
      mesh.cells.push_back(mesh.cells.back() + strides[walk[step]]);
      for (std::size_t earlier = 0; earlier < step; ++earlier) mirrored ^= walk[earlier] > walk[step];
    }
    if (mirrored) std::swap(mesh.cells.back(), mesh.cells[mesh.cells.size() - 2]);
  } while (std::next_permutation(walk.begin(), walk.end()));
}

Mesh linear_box(std::span<const BoxAxis> axes) {
  Mesh mesh{.dimension = static_cast<int>(axes.size())};
  Mesh::Indices strides(axes.size());
  Index nodes = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; nodes *= axes[axis].cells + 1) strides[axis] = nodes;
  for (Index node = 0; node < nodes; ++node) {
    bool begins_cell = true;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const Index along = node / strides[axis] % (axes[axis].cells + 1);
      mesh.coordinates.push_back(static_cast<double>(along) / axes[axis].cells);
      begins_cell = begins_cell && along < axes[axis].cells;
    }
    if (begins_cell) add_simplices(node, strides, mesh);
  }
  return mesh;
}

Domain::Region side_of(const Mesh& mesh, std::size_t axis, double end) {
  const auto is_there = [&](Index node) {
    return mesh.coordinates[std::size_t{node} * mesh.dimension + axis] == end;
  };
  Domain::Region region;
  for (Index node = 0; node < mesh.node_count(); ++node) {
    if (is_there(node)) region.nodes.push_back(node);
  }
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    const Index* corners = &mesh.cells[std::size_t{cell} * mesh.cell_nodes()];
    const Index* last = corners + mesh.dimension + 1;
    if (std::count_if(corners, last, is_there) == mesh.dimension)
      region.facets.push_back({cell, static_cast<int>(std::find_if_not(corners, last, is_there) - corners)});
  }
  return region;
}

// The nodes of either order form a regular grid, on which the far end of a periodic axis is the near one.
Mesh::Indices originals_of(const Mesh& mesh, std::span<const BoxAxis> axes, Index order) {
  const auto grid_place = [&](Index node, bool wrapped) {
    Index place = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const Index steps = order * axes[axis].cells;
      const auto along = static_cast<Index>(std::lround(mesh.coordinates[node * axes.size() + axis] * steps));
      place = place * (steps + 1) + (wrapped && axes[axis].periodic ? along % steps : along);
    }
    return place;
  };
  Mesh::Indices node_at(mesh.node_count());
  Mesh::Indices originals;
  for (Index node = 0; node < mesh.node_count(); ++node) node_at[grid_place(node, false)] = node;
  for (Index node = 0; node < mesh.node_count(); ++node) originals.push_back(node_at[grid_place(node, true)]);
  return originals;
}

}  // namespace

Domain box_domain(std::span<const BoxAxis> axes, int order) {
  Domain domain{.mesh = with_order(linear_box(axes), order)};
  domain.originals = originals_of(domain.mesh, axes, static_cast<Index>(order));
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].periodic) continue;
    for (const double end : {0.0, 1.0}) domain.regions.push_back(side_of(domain.mesh, axis, end));
  }
  return domain;
}

}  // namespace dynscan
