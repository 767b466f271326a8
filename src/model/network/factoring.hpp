// Writes the term of a sum as products whose factors belong to one node each, as sin(y - x) is
// cos(x) sin(y) - sin(x) cos(y). A factor of the node itself can then stand before the sum, and one of the
// partner is computed once for each node, instead of once for each pair.
#pragma once

#include "model/network/gathering.hpp"

namespace dynscan {

// no_node stands for 1.
struct Factors {
  Node own = no_node;
  Node pair = no_node;  // It stays the same along the orbit, as the entry of a matrix does.
  Node partner = no_node;
};

// Nothing if the term does not factor, or is as cheap as it is written.
std::optional<std::vector<Factors>> factored_sum(Gathering& network, Node term);

}  // namespace dynscan
