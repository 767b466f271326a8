// Turns a sum that must visit pairs of nodes into gathered terms.
#pragma once

#include "model/network/gathering.hpp"

namespace dynscan {

// A node's sum of a term over all its partners.
Node sum_over_pairs(Gathering& network, Node term);

// A term at one other node. `index` is a term of the node's own index, which the host can compute.
Node at_linked_node(Gathering& network, Node term, Node index);

}  // namespace dynscan
