// Carries a rate of change through the graph, node by node.
//
// The schoolbook rules can give NaN where the derivative is finite, by multiplying zero and infinity: in a
// sigmoid whose exponential has overflowed, or in x*sqrt(x) at 0. Two facts about each node show where that
// can happen, and only there do the rules get a guard.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// Arithmetic in which no_node is an exact zero that takes no work and cannot meet an infinity.
class Sparse {
 public:
  explicit Sparse(Graph& graph) : graph_(graph) {}

  Node dense(Node a) { return a == no_node ? graph_.number(0) : a; }
  Node sparse(Node a) { return graph_.number_of(a) == 0.0 ? no_node : a; }
  Node negate(Node a) { return a == no_node ? a : graph_.negate(a); }
  Node add(Node a, Node b) { return a == no_node ? b : b == no_node ? a : graph_.add(a, b); }
  Node divide(Node a, Node b) { return a == no_node ? a : graph_.divide(a, b); }

  Node multiply(Node a, Node b) {
    if (a == no_node || b == no_node) return no_node;
    if (graph_.number_of(b)) std::swap(a, b);
    if (graph_.number_of(a) == 1.0) return b;
    if (graph_.number_of(a) == -1.0) return graph_.negate(b);
    return graph_.multiply(a, b);
  }

  Node select(Node condition, Node a, Node b) {
    if (a == no_node && b == no_node) return no_node;
    const Node first = dense(a);
    return graph_.select(condition, first, dense(b));
  }

 private:
  Graph& graph_;
};

class ChainRule {
 public:
  explicit ChainRule(Graph& graph) : g_(graph), s_(graph) {}

  // Operands come first. A leaf's rate is `of_leaf`, which is ignored for other nodes.
  void visit(Node node, Node of_leaf);
  // no_node where nothing changes.
  Node rate(Node node) const { return facts(node).rate; }

 private:
  struct Facts {
    Node rate = no_node;
    // The degree to which it grows with the state; an exponential counts as a high one.
    int growth = 0;
    // Its rate can be infinite while its value is finite, as that of a root.
    bool steep = false;
  };

  Facts facts(Node node) const { return facts_.contains(node) ? facts_.at(node) : Facts{}; }
  Node rate_of(Node node, const Term& term);
  int growth_of(const Term& term) const;
  Node product_rule(Node a, Node b);
  Node quotient_rule(Node node, Node a, Node b);
  std::optional<Node> share_rule(Node a, Node b);
  Node power_rule(Node node, Node a, Node b);
  Node grid_rule(const Term& call);
  Node root_rule(Node a, Node slope);
  Node weighted(Node of_a, Node a, Node of_b, Node b);
  Node saturating(Node rate, Node argument);
  // A guard that a fixed parameter makes idle is left out, which changes no result.
  bool is_at_least_one(Node a) const { return g_.fixed_value(a).value_or(0) >= 1; }
  Node is_zero(Node a) { return g_.compare(Op::equal, a, g_.number(0)); }

  Graph& g_;
  Sparse s_;
  std::map<Node, Facts> facts_;
};

Node is_finite(Graph& graph, Node a);

}  // namespace dynscan
