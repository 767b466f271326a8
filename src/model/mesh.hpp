// A mesh of triangles in the plane, or of tetrahedra.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dynscan {

// The corners between which the further nodes of a quadratic cell lie, in the order of those nodes. A line
// has the first pair and a triangle the first three. This is VTK's order.
constexpr int edge_corners[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};

struct Mesh {
  using Indices = std::vector<std::uint32_t>;

  // One of Gmsh's physical groups.
  struct Group {
    std::string name;  // its number, if the file gives it no name
    int number = 0;
    int dimension = 0;  // of its members: points, lines, triangles or tetrahedra
    Indices corners;    // dimension + 1 nodes for each member
  };

  int dimension = 2;
  bool quadratic = false;           // each cell also has a node on each edge, which may then be curved
  std::vector<double> coordinates;  // `dimension` for each node
  Indices cells;                    // cell_nodes() for each cell, its corners first
  std::vector<Group> groups;

  int cell_nodes() const { return quadratic ? (dimension + 1) * (dimension + 2) / 2 : dimension + 1; }
  std::size_t node_count() const { return coordinates.size() / static_cast<std::size_t>(dimension); }
  std::size_t cell_count() const { return cells.size() / static_cast<std::size_t>(cell_nodes()); }
};

// Whether a cell's corners lie on one line or in one plane, as far as rounding lets that be told.
bool is_flat(const Mesh& mesh, std::size_t cell);

}  // namespace dynscan
