// Equations with white noises.
#pragma once

#include <map>

#include "model/system.hpp"

namespace dynscan {

bool uses_noise(const Graph& graph, const Nodes& terms);

// A term as a drift plus a factor times each noise.
struct NoisyTerm {
  Node drift = no_node;  // for none
  std::map<int, Node> factors;
};
// None if the term is not linear in the noises.
std::optional<NoisyTerm> split_noise(Graph& graph, Node term);

// For each noise that moves the term directly, the rate at which it does.
Nodes noise_in(System& system, Node term);

}  // namespace dynscan
