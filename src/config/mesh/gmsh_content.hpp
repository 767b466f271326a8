// What a Gmsh file lists, before it is known to be a mesh.
#pragma once

#include <array>
#include <map>

#include "model/mesh.hpp"

namespace dynscan {

struct GmshContent {
  // A physical group's or an entity's dimension and number.
  using Key = std::pair<int, int>;

  struct Node {
    std::uint64_t tag = 0;
    std::array<double, 3> place{};
  };

  // Elements of one type that belong to the same groups.
  struct Block {
    int dimension = 0;
    int nodes_each = 1;
    std::vector<int> groups;
    std::vector<std::uint64_t> tags;
    std::vector<std::uint64_t> nodes;  // their tags, in Gmsh's order
  };

  std::vector<Node> nodes;
  std::vector<Block> blocks;
  std::map<Key, std::string> names;
};

// Refuses what is no mesh of triangles in a plane, or of tetrahedra.
Mesh mesh_of(GmshContent content, const std::string& name);

}  // namespace dynscan
