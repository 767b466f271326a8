// Cuts a large generated function into pieces.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

struct Piece {
  bool of_vector = false;            // It runs for each tangent vector. All those come last.
  Nodes passes;                      // what later pieces need of it
  std::vector<std::size_t> outputs;  // the numbers of the function's outputs that it gives
};

// Whether kernels leave the function to a mathematical library.
bool is_in_library(Op op);

// `nodes` are those that the function computes, operands first.
bool needs_pieces(const Graph& graph, const Nodes& nodes, const Nodes& outputs);
// A node that cannot be passed on is computed by each piece that needs it.
std::vector<Piece> cut_into_pieces(const Graph& graph, Nodes nodes, const Nodes& outputs,
                                   const std::function<bool(Node)>& can_be_passed);

}  // namespace dynscan
