// A PDE's vectors: grad(...), vector(...) and their arithmetic. The graph knows only numbers, so in it a
// vector is a placeholder for an entry of a table here.
#pragma once

#include "model/scope.hpp"

namespace dynscan {

class Vectors {
 public:
  // The sum of factor * grad(potential) over the parts, and of a rest that is given by its components. Those
  // lie along the last of a field's three axes.
  struct Vector {
    struct Part {
      Node potential;
      Node factor;
    };
    std::vector<Part> parts;
    std::array<Node, 3> rest{no_node, no_node, no_node};
  };

  Vectors(Graph& graph, int rank, std::string first_coordinate)
      : g_(graph), rank_(rank), first_coordinate_(std::move(first_coordinate)) {}

  bool is_vector(Node node) const { return vectors_.contains(node); }
  // Refuses a vector.
  Node scalar(Node node) const;
  // What div(...) is given. Refuses a number.
  const Vector& flux(Node node) const;

  Node gradient(Node potential);
  Node from_components(const Nodes& components);
  // An operator of the expression language; none unless a vector is among its operands.
  std::optional<Node> operation(const std::string& word, const Nodes& operands);

 protected:
  Graph& g_;

 private:
  using Combination = std::function<Node(Node, Node)>;

  Node placeholder(Vector vector);
  Vector as_vector(Node node);
  Node combined(const Vector& a, const Vector& b, const Combination& combination);
  Node scaled(Node vector, const std::function<Node(Node)>& change);

  int rank_;
  std::string first_coordinate_;
  std::map<Node, Vector> vectors_;
};

}  // namespace dynscan
