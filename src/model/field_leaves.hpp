// Makes a field's leaves, and moves terms from site to site by replacing theirs.
#pragma once

#include "model/field.hpp"
#include "model/scope.hpp"

namespace dynscan {

// An offset along one axis.
Offset along(int axis, int distance);

// A term that cannot be made throws Scope::Extension::Refusal.
class FieldLeaves {
 public:
  using Replacement = std::function<Node(const Leaf&)>;

  // The field's axes must be known.
  FieldLeaves(Field& of, Graph& in, std::size_t variables);

  Node leaf(Leaf leaf);
  Node index_along(int axis) { return leaf({dyn::leaf_coordinate, axis}); }
  // Holds at the sites that lie `distance` from an axis's low end (0) or high end (1).
  Node is_from_end(int axis, int end, int distance = 0);

  // The term with each leaf replaced. `images` has the replacements of any other parts of it.
  Node replaced(Node term, const Replacement& replacement, std::map<Node, Node> images = {});
  // The same, for a term that is to be evaluated elsewhere, where the site's random numbers do not exist.
  Node moved(Node term, const Replacement& replacement, std::map<Node, Node> images = {});
  // The term at a neighbour.
  Node shifted(Node term, Offset offset);

  Field& field;
  Graph& graph;

 private:
  std::map<Leaf, Node> leaves_;
};

}  // namespace dynscan
