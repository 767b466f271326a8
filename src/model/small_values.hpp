// What the form of a flow's equations tells of whether a variable's smallest values matter.
#pragma once

#include <set>

#include "model/system.hpp"

namespace dynscan {

using Variables = std::set<std::size_t>;

// Whether `term` is 0 wherever all these variables are, as y (x - 1) is with y.
bool vanishes_with(const Graph& graph, Node term, const Variables& variables);

// The derivative of a variable's rate by that variable.
Node own_slope(System& system, std::size_t variable);

// Variables such as a synapse's conductance, which time, switches or events fill again and again, and which
// decay in between. Nothing can grow from what is left of them, so that need not be followed.
struct Fading {
  Variables variables;
  // A bound on their own slopes, from parameters alone. They fade only where it is negative.
  Node steepest = no_node;
};
Fading find_fading(System& system);

}  // namespace dynscan
