// The leaves at one point of a domain of finite elements, and derivatives in space of terms of them.
#pragma once

#include "model/elements/elements.hpp"

namespace dynscan {

class PointTerms {
 public:
  PointTerms(Field& of, Graph& in, std::size_t variables, int dimension)
      : field(of), graph(in), layout{static_cast<int>(variables), dimension} {}

  // Call it once, before any other leaf is made.
  void declare_leaves();

  Node leaf(int index) const { return graph.leaf(Op::state, index); }
  Node gradient(int variable, int axis) const { return leaf(layout.jet(variable, 1 + axis)); }

  // By the chain rule. Without `second_order`, gradients count as constant, as they are in a linear element.
  Node derivative(Node term, int axis, bool second_order = false) const;
  // The derivatives of `terms` by one leaf.
  Nodes slopes(const Nodes& terms, int index) const;

  bool uses_gradients(const Nodes& terms) const;
  // Whether it can jump from one position to the next, though its leaves do not.
  bool jumps(Node term) const;

  Field& field;
  Graph& graph;
  const dyn::PointLeaves layout;
};

}  // namespace dynscan
