// Where a term stands still, as max(1 - x, 0) does from x = 1 on.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// How far the orbit is inside a plateau of `term`: 0 where the term moves, and growing from the plateau's edge.
// no_node if the term has none.
Node depth_in_plateau(Graph& graph, Node term);

}  // namespace dynscan
