// How large the numbers are that go into a term, whatever cancels among them.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// For each output, about how far it moves if everything in it changes by its own size: |x| + |y| for x - y,
// and |y| (|x| + 1) for y (x - 1). Times the machine epsilon, that bounds its rounding error. `time_weight`
// is the share of t that counts, which is small where t has more digits than the state.
Nodes magnitudes(Graph& graph, const Nodes& outputs, double time_weight);

}  // namespace dynscan
