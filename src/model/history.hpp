// What a system with delays remembers.
#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "model/graph.hpp"

namespace dynscan {

struct History {
  // The delays in the equations and events, by their numbers in the graph. Those that are only observed need
  // a history too, but leave the system what it is without them.
  std::vector<int> driving;
  Nodes before;  // each variable before the start, as a term of time; no_node for its initial value

  Node lag_bound = no_node;  // orbit.max_delay
  std::optional<u64> steps;  // orbit.history_steps
  u64 tangent_vectors = 0;
};

// The numbers of the delays that these terms use, in order.
std::vector<int> delays_in(const Graph& graph, const Nodes& terms);

}  // namespace dynscan
