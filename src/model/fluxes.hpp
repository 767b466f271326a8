// A PDE's conservative form: the vectors grad(...) and vector(...), their arithmetic, and div(...).
//
// The graph knows only numbers, so in it a vector is a placeholder for an entry of a table here. div turns
// that entry into the fluxes through the faces halfway between sites. What leaves one site through a face
// is, to the bit, what enters the next.
#pragma once

#include "model/differences.hpp"

namespace dynscan {

class Fluxes {
 public:
  Fluxes(FieldLeaves& leaves, Differences& differences)
      : leaves_(leaves), differences_(differences), field_(leaves.field), g_(leaves.graph) {}

  bool is_vector(Node node) const { return vectors_.contains(node); }
  // Refuses a vector.
  Node scalar(Node node) const;

  Node gradient(Node potential);
  Node from_components(const Nodes& components);
  // An operator of the expression language, with a vector among its operands.
  Node operation(const std::string& word, const Nodes& operands);
  Node divergence(Node flux);

 private:
  // The sum of factor * grad(potential) over the parts, and of a rest that is given by its components.
  struct Vector {
    struct Part {
      Node potential;
      Node factor;
    };
    std::vector<Part> parts;
    std::array<Node, 3> rest{no_node, no_node, no_node};
  };
  using Combination = std::function<Node(Node, Node)>;

  Node placeholder(Vector vector);
  Vector as_vector(Node node);
  Node combined(const Vector& a, const Vector& b, const Combination& combination);
  Node scaled(Node vector, const std::function<Node(Node)>& change);

  Node outflow(const Vector& flux, int axis);
  Node through_next_face(const Vector& flux, int axis);
  Node through_end(const Vector& flux, int axis, int end);
  Node slope_at_end(Node potential, int axis, int end);
  Node at_next_face(Node term, int axis);
  Node conductance(Node factor, int axis);
  Node over_face(Node value, Node factor, int axis);
  bool jumps_along(Node term, int axis) const;
  Node with_index(Node term, int axis, Node index);
  Node wrapped(Node index, int axis);

  FieldLeaves& leaves_;
  Differences& differences_;
  Field& field_;
  Graph& g_;
  std::map<Node, Vector> vectors_;
};

}  // namespace dynscan
