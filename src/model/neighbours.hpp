// The neighbours from which the gradient at each node of a mesh is fitted.
#pragma once

#include "base/bytes.hpp"
#include "model/mesh.hpp"

namespace dynscan {

struct Neighbours {
  std::vector<u64> firsts;  // where each node's begin, and where the last one's end
  Mesh::Indices nodes;
};

// They are the nodes that share a cell with it, at another place. Those that face each other in pairs give
// central differences, of second order, so where these span the space the others are left out.
Neighbours gradient_neighbours(const Mesh& mesh);

}  // namespace dynscan
