// The system at one point of a scan, evaluated on the host, term by term. That is far slower than a kernel,
// but it can tell which term went wrong.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

using State = std::vector<double>;

// A place on an orbit. A map's time is its step.
struct Place {
  double time = 0;
  State x;
};

class PointModel {
 public:
  PointModel(const Scan& of, u64 point);

  const Scan& scan;

  // "a = 1.4, b = 0.3"; empty if the scan has no axes.
  std::string coordinates() const;

  // A flow's switches are on the side that is right for the place.
  State values(const Nodes& outputs, const Place& at);
  double fixed_value(Node node) { return values({node}, {})[0]; }
  Place start();
  // The Jacobian times a vector.
  State tangent_image(const Place& at, const State& vector);

  // Why one of `outputs`, which are one for each variable, is not finite: "sqrt(h) in the equation for h is a
  // root of a negative number, as h = -1". `role` stands for "the equation for".
  struct Blame {
    std::string text;
    std::string cure;
    bool overflow = false;
  };
  std::optional<Blame> blame(const Nodes& outputs, const Place& at, std::string_view role);
  // The same for a derivative of the equations.
  std::optional<std::string> blame_derivative(const Place& at);

 private:
  double leaf_value(const Term& term, const Place& at) const;
  double draw(const Term& term, const Place& at) const;
  // Descends from `node` through the operands that `is_bad`, to one whose own operands are all good.
  Node source_of(Node node, const std::function<bool(Node)>& is_bad) const;
  std::string value_text(Node node) const;
  const Nodes& rates();

  Graph graph_;  // the scan's, and the derivatives
  u64 point_;
  State inputs_, modes_, tangent_;
  State values_;                   // of each node, from the last evaluation that needed it
  std::map<Nodes, Nodes> orders_;  // the nodes that some outputs need
  std::map<Node, Node> rate_of_;
  Nodes rates_;
};

}  // namespace dynscan
