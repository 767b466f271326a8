// Agents on a lattice. What one of them computes is a term of the site on which it stands, with further
// leaves for its own values, so it has all of the lattice's language.
#pragma once

#include "model/field_leaves.hpp"

namespace dynscan {

struct Agents {
  int counter = 0;  // the variable that counts them at each site, which is the last
  Names values;     // that each carries
  Node count = no_node;
  u64 most = 0;  // at any point of the scan
  bool exclusive = true;
  std::vector<bool> taken;  // for each variable: whether an agent that moves takes it along

  Node may_start = no_node;
  Nodes initial_values;

  // What a turn gives.
  Nodes cells;     // at the agent's site; no_node for a variable that it never sets
  Nodes if_stays;  // the agent's values
  Nodes if_moves;
  std::array<Node, 3> step{};

  int draws = 0;  // the leaves for uniform random numbers
};

// The names that agents add to the language.
Names agent_names(const Field& field, bool functions);
std::optional<Node> agent_term(FieldLeaves& leaves, const std::string& word);

// here(term): it stays at the agent's site, wherever a term that holds it is moved.
Node pinned(FieldLeaves& leaves, Node term);
// Once a term will be moved no more, those are ordinary leaves again.
Node unpinned(FieldLeaves& leaves, Node term);

bool has_leaf(const FieldLeaves& leaves, Node term, dyn::LeafKind kind);
// Throws a Refusal if the term has a meaning only for an agent.
void refuse_agent_terms(const FieldLeaves& leaves, Node term);

}  // namespace dynscan
