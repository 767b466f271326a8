// Where a term stands still, as max(1 - x, 0) does from x = 1 on.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// A zero is found by a change of sign, which never comes if a term rests at 0 because its `argument` does.
// The result is `term`, except on such a plateau. There it goes on to grow with the distance from the
// plateau's edge, and is negative if `goes_below` holds.
Node through_plateaus(Graph& graph, Node term, Node argument, Node goes_below);

}  // namespace dynscan
