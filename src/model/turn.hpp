// Joins an agent's rules into one function without branches, from what the agent sees to all that it does.
//
// The terms that it is given are written as if no rule had applied yet. It puts in what earlier rules have
// set.
#pragma once

#include "model/agents.hpp"

namespace dynscan {

// The choice of a neighbour to go to. Its terms are those of the neighbour, or no_node.
struct NeighbourChoice {
  dyn::GroupKind among = dyn::group_moore;
  Node where = no_node;   // a condition
  Node best = no_node;    // the largest wins
  Node weight = no_node;  // of the chance
};

// A term that cannot be made throws Scope::Extension::Refusal.
class Turn {
 public:
  using Step = std::array<Node, 3>;
  using Changes = std::map<Node, Node>;  // from the leaves of cells and of the agent's values to new values

  explicit Turn(FieldLeaves& leaves);

  // A rule is this, and then in their order those of the next three that it has.
  void begin_rule(Node condition);
  void set(const Changes& changes);
  void move(const Step& step);
  // Only if the agent did move.
  void after_move(const Changes& changes);

  // These give what move() takes.
  Step step_by(const Step& distances);
  Step step_to(const Step& indices);
  Step step_to(const NeighbourChoice& choice);

  // Fills in the agents' turn. Their other terms must be there, as all share the leaves for random draws.
  void finish();

 private:
  // The term's value at this moment of the turn.
  Node now(Node term);
  Node cell_now(const Leaf& leaf);
  Node with_step(Node term, const Step& step);
  Node at_neighbour(Node term, const Offset& offset);
  Node is_inside(const Offset& offset);
  std::vector<Offset> neighbours(dyn::GroupKind among) const;

  FieldLeaves& leaves_;
  Graph& graph_;
  Changes changed_;
  Node applies_;    // whether the present rule does
  Node has_moved_;  // whether an earlier rule had a move, which ends the turn
  Step step_;
  std::vector<std::pair<Node, Changes>> after_moves_;  // each with the condition that its rule applies
  int choices_ = 0;
};

}  // namespace dynscan
