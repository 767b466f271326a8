// What a system with delays remembers.
#pragma once

#include "base/bytes.hpp"
#include "model/graph.hpp"

namespace dynscan {

struct History {
  std::vector<int> delays;  // those of the graph that the scan uses
  Nodes before;             // each variable before the start, as a term of time
  Node bound = no_node;     // on all delays, if the config gives one
  u64 steps = 0;            // that an orbit has room for
};

}  // namespace dynscan
