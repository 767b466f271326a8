// Nested dissection: the order in which a mesh's nodes are eliminated.
//
// The cells are cut in two, again and again, across the axis that leaves the halves the fewest nodes in
// common. A node is eliminated in the smallest piece that has all its cells. That gives a balanced tree of
// dense matrices, which many threads can factor, and on a box the least work that any order can, up to a
// factor. It depends on the mesh alone.
#pragma once

#include <optional>

#include "model/elements/domain.hpp"

namespace dynscan {

struct Dissection {
  struct Piece {
    std::uint32_t first_cell = 0;  // in `cells`
    std::uint32_t cells = 0;
    int depth = 0;
    std::optional<std::array<std::uint32_t, 2>> halves;
    // Nodes, none of which repeats another.
    Mesh::Indices pivots;  // those that it eliminates
    Mesh::Indices rest;    // those that it shares with other pieces
  };

  Mesh::Indices cells;        // in an order in which each piece is a stretch
  std::vector<Piece> pieces;  // each after its halves
};

// Nodes are eliminated `panel` at a time, so a piece leaves a few odd ones to its parent.
Dissection dissect(const Domain& domain, std::uint32_t panel);

}  // namespace dynscan
