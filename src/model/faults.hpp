// Terms that tell why a system's equations have no value: see kernels/orbit/faults.hpp.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// The marker of the failure that a gap in gridded data causes in `terms`, or 0. A call does not count where
// it lies in the branch that a choice does not take. no_node if they call no data.
Node data_fault(Graph& graph, const Nodes& terms);

// The comparisons that `terms` are made from, other than tests for NaN.
Nodes conditions_in(const Graph& graph, const Nodes& terms);

// The first of two such markers that is not 0. Either may be no_node.
Node first_fault(Graph& graph, Node a, Node b);

}  // namespace dynscan
