// A dynamical system, as nodes of one expression graph.
#pragma once

#include "base/text.hpp"
#include "model/graph.hpp"

namespace dynscan {

struct System {
  Graph graph;
  Names variables;
  Names parameters;
  Names observables;  // the variables, then the recorded terms

  Nodes initial;
  Nodes equations;
  Nodes observed;
  Nodes circumferences;  // no_node where the variable is no angle

  std::size_t dimension() const { return variables.size(); }
};

}  // namespace dynscan
