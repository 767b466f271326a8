// Makes the leaves of a network.
//
// While a sum is read, a term of the node that it runs over is a leaf of its own, Op::partner. Those are gone
// once the sum is closed. What is left are *gathered* terms, which the kernel computes for the whole network
// before it evaluates the expression that uses them; kernels/field/network.hpp lists their kinds.
#pragma once

#include "model/field_leaves.hpp"

namespace dynscan {

// What a term changes with.
struct Sides {
  bool own = false;      // the node
  bool partner = false;  // the node that a sum runs over
  bool moves = false;    // the state, time, or the step's random numbers

  bool is_mixed() const { return own && partner; }
};

// For a random number in a network that flows.
Scope::Extension::Refusal noise_in_a_flow();

// A term that cannot be made throws Scope::Extension::Refusal.
class Gathering : public FieldLeaves {
 public:
  using FieldLeaves::FieldLeaves;

  int nodes() const { return field.axes[2].sites; }
  Node own_index() { return index_along(2); }
  Sides sides(Node term);

  // A term at the node that the sum over `index` has reached.
  Node at_partner(const std::string& index, Node term);
  bool is_partner_index(Node term);
  // The names of the indices whose sums a term must lie in.
  Names open_indices(Node term) const;
  // A term of the partner alone, as each node has it itself.
  Node as_own(Node term);

  Node mean(Node term) { return over_all_nodes(dyn::gathered_mean, term); }
  Node total(Node term) { return over_all_nodes(dyn::gathered_total, term); }
  // A leaf whose value is kept for each node, so that others can read it.
  Node kept(Node term);
  // The same, with the random numbers of the first step.
  Node quenched(Node term);
  // The same term, but computed ahead if that is the cheaper way to use it often.
  Node kept_if_costly(Node term);
  // Two terms of the index whose values lie one after the other. It returns the second.
  Node kept_in_a_row(Node first, Node second);
  // A node's sum of a term of pairs, over the links of a coupling or with -1 over all nodes.
  Node summed(Node term, int coupling);

  // The same term, reading what stays the same along the orbit, and what is kept for it anyway.
  Node with_kept_parts(Node term);

 private:
  Node over_all_nodes(dyn::GatheredKind kind, Node term);
  Node gathered(Gathered how, Node term);
  Node add_gathered(Gathered how, Node term);
  Sides sides_of_leaf(const Term& term);
  bool is_costly(Node term) const;
  Node with_fixed_parts_kept(Node term, std::map<Node, Node> images);

  std::vector<std::pair<std::string, Node>> partners_;  // each an index's name and a term
  std::map<Node, Sides> sides_{{no_node, {}}};
  std::map<std::tuple<dyn::GatheredKind, bool, int, Node>, Node> known_;
};

}  // namespace dynscan
