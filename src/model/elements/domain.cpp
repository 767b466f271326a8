#include "model/elements/domain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dynscan {
namespace {

using Index = std::uint32_t;
using Edge = std::pair<Index, Index>;

constexpr Index no_index = ~Index{0};

std::span<const Index> nodes_of(const Mesh& mesh, std::size_t cell) {
  const auto count = static_cast<std::size_t>(mesh.cell_nodes());
  return std::span(mesh.cells).subspan(cell * count, count);
}

Edge edge_of(std::span<const Index> corners, int edge) {
  return std::minmax(corners[edge_corners[edge][0]], corners[edge_corners[edge][1]]);
}

int edges_in(int dimension) { return dimension * (dimension + 1) / 2; }

double coordinate_of(const Mesh& mesh, Index node, int axis) {
  return mesh.coordinates[std::size_t{node} * mesh.dimension + axis];
}

template <class T>
void keep_distinct(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// The edges of simplices whose corners are listed one after the other.
std::vector<Edge> distinct_edges(const Mesh::Indices& corners, int dimension) {
  std::vector<Edge> edges;
  for (std::size_t first = 0; first < corners.size(); first += dimension + 1) {
    for (int edge = 0; edge < edges_in(dimension); ++edge)
      edges.push_back(edge_of(std::span(corners).subspan(first), edge));
  }
  keep_distinct(edges);
  return edges;
}

Mesh with_midpoints(Mesh mesh) {
  const std::vector<Edge> edges = distinct_edges(mesh.cells, mesh.dimension);
  const auto first = static_cast<Index>(mesh.node_count());
  for (const auto& [a, b] : edges) {
    for (int axis = 0; axis < mesh.dimension; ++axis)
      mesh.coordinates.push_back((coordinate_of(mesh, a, axis) + coordinate_of(mesh, b, axis)) / 2);
  }
  Mesh::Indices cells;
  for (std::size_t cell = 0; cell < mesh.cell_count(); ++cell) {
    const auto corners = nodes_of(mesh, cell);
    cells.insert(cells.end(), corners.begin(), corners.end());
    for (int edge = 0; edge < edges_in(mesh.dimension); ++edge) {
      const auto found = std::lower_bound(edges.begin(), edges.end(), edge_of(corners, edge));
      cells.push_back(first + static_cast<Index>(found - edges.begin()));
    }
  }
  mesh.cells = std::move(cells);
  mesh.quadratic = true;
  return mesh;
}

Mesh with_corners_only(const Mesh& mesh) {
  Mesh linear{.dimension = mesh.dimension};
  for (std::size_t cell = 0; cell < mesh.cell_count(); ++cell) {
    for (const Index node : nodes_of(mesh, cell).first(mesh.dimension + 1)) linear.cells.push_back(node);
  }
  Mesh::Indices kept = linear.cells;
  keep_distinct(kept);
  Mesh::Indices renumbered(mesh.node_count(), no_index);
  for (const Index node : kept) {
    renumbered[node] = static_cast<Index>(linear.node_count());
    for (int axis = 0; axis < mesh.dimension; ++axis)
      linear.coordinates.push_back(coordinate_of(mesh, node, axis));
  }
  for (Index& node : linear.cells) node = renumbered[node];
  // A member that lies on the middle of an edge has no place here.
  for (const Mesh::Group& group : mesh.groups) {
    Mesh::Group own{group.name, group.number, group.dimension};
    for (std::size_t first = 0; first < group.corners.size(); first += group.dimension + 1) {
      const auto member = std::span(group.corners).subspan(first, group.dimension + 1);
      if (std::ranges::any_of(member, [&](Index node) { return renumbered[node] == no_index; })) continue;
      for (const Index node : member) own.corners.push_back(renumbered[node]);
    }
    if (!own.corners.empty()) linear.groups.push_back(std::move(own));
  }
  return linear;
}

// Of a simplex, times the factorial of its dimension.
double signed_volume(const std::array<const double*, 4>& corners, int dimension) {
  const auto e = [&](int corner, int axis) { return corners[corner][axis] - corners[0][axis]; };
  const auto area = [&](int a, int b) { return e(a, 0) * e(b, 1) - e(a, 1) * e(b, 0); };
  return dimension == 2 ? area(1, 2) : area(1, 2) * e(3, 2) + area(2, 3) * e(1, 2) + area(3, 1) * e(2, 2);
}

}  // namespace

Mesh with_order(Mesh mesh, int order) {
  if (mesh.quadratic == (order == 2)) return mesh;
  return order == 2 ? with_midpoints(std::move(mesh)) : with_corners_only(mesh);
}

bool is_curved(const Mesh& mesh) {
  for (std::size_t cell = 0; cell < mesh.cell_count() && mesh.quadratic; ++cell) {
    const auto nodes = nodes_of(mesh, cell);
    for (int edge = 0; edge < edges_in(mesh.dimension); ++edge) {
      const auto [a, b] = edge_of(nodes, edge);
      double length = 0, bulge = 0;
      for (int axis = 0; axis < mesh.dimension; ++axis) {
        const double from = coordinate_of(mesh, a, axis), to = coordinate_of(mesh, b, axis);
        length += std::abs(to - from);
        bulge += std::abs(coordinate_of(mesh, nodes[mesh.dimension + 1 + edge], axis) - (from + to) / 2);
      }
      if (bulge > 1e-9 * length) return true;
    }
  }
  return false;
}

RegionFinder::RegionFinder(const Mesh& mesh) : mesh_(mesh) {
  std::vector<std::pair<Corners, Domain::Facet>> all;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    for (int opposite = 0; opposite <= mesh.dimension; ++opposite) {
      Corners corners{no_index, no_index, no_index};
      for (int i = 0; i < mesh.dimension; ++i) corners[i] = nodes_of(mesh, cell)[i < opposite ? i : i + 1];
      std::sort(corners.begin(), corners.end());
      all.push_back({corners, {cell, opposite}});
    }
  }
  std::sort(all.begin(), all.end());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_shared = (i > 0 && all[i - 1].first == all[i].first) ||
                           (i + 1 < all.size() && all[i + 1].first == all[i].first);
    if (!is_shared) boundary_.push_back(all[i]);
  }
}

Domain::Region RegionFinder::whole_boundary() const {
  Mesh::Group group{.dimension = mesh_.dimension - 1};
  for (const auto& [corners, facet] : boundary_)
    group.corners.insert(group.corners.end(), corners.begin(), corners.begin() + mesh_.dimension);
  return region_of(group);
}

Domain::Region RegionFinder::region_of(const Mesh::Group& group) const {
  Domain::Region region{group.corners, {}};
  const std::vector<Edge> edges = distinct_edges(group.corners, group.dimension);
  for (std::size_t cell = 0; cell < mesh_.cell_count() && mesh_.quadratic; ++cell) {
    const auto nodes = nodes_of(mesh_, cell);
    for (int edge = 0; edge < edges_in(mesh_.dimension); ++edge) {
      if (std::binary_search(edges.begin(), edges.end(), edge_of(nodes, edge)))
        region.nodes.push_back(nodes[mesh_.dimension + 1 + edge]);
    }
  }
  keep_distinct(region.nodes);
  if (group.dimension != mesh_.dimension - 1) return region;
  for (std::size_t first = 0; first < group.corners.size(); first += mesh_.dimension) {
    Corners corners{no_index, no_index, no_index};
    std::copy_n(&group.corners[first], mesh_.dimension, corners.begin());
    std::sort(corners.begin(), corners.end());
    const auto found =
        std::ranges::lower_bound(boundary_, corners, {}, [](const auto& entry) { return entry.first; });
    if (found != boundary_.end() && found->first == corners) region.facets.push_back(found->second);
  }
  return region;
}

double depth_in(const Mesh& mesh, std::span<const double> position) {
  double deepest = -std::numeric_limits<double>::infinity();
  for (std::size_t cell = 0; cell < mesh.cell_count() && deepest < 0; ++cell) {
    std::array<const double*, 4> corners{};
    for (int i = 0; i <= mesh.dimension; ++i)
      corners[i] = &mesh.coordinates[std::size_t{nodes_of(mesh, cell)[i]} * mesh.dimension];
    const double whole = signed_volume(corners, mesh.dimension);
    double least = 1;
    for (int i = 0; i <= mesh.dimension && least > deepest; ++i) {
      std::array<const double*, 4> part = corners;
      part[i] = position.data();
      least = std::min(least, signed_volume(part, mesh.dimension) / whole);
    }
    deepest = std::max(deepest, least);
  }
  return deepest;
}

}  // namespace dynscan
