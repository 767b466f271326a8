// Removable singularities: terms such as x/(1 - exp(-x)) and coth(x) - 1/x, which are smooth in truth, but
// which as written lose their digits near a point and are NaN at it.
#pragma once

#include "model/stable/series.hpp"

namespace dynscan {

// Another way to compute a term, and the condition under which it is the better one.
struct StableForm {
  Node needed = no_node;
  Node value = no_node;
};

class RemovableSingularities {
 public:
  // `image` gives the stable form of a node that has been looked at before, which all operands have.
  RemovableSingularities(Graph& graph, Algebra& algebra, Algebra::Image image)
      : graph_(graph), algebra_(algebra), image_(std::move(image)) {}

  // For a product or quotient in which a zero cancels that has not cancelled in its operands already.
  std::optional<StableForm> of_product(Node node);
  // For a sum whose parts have poles that cancel.
  std::optional<StableForm> of_sum(Node node);

 private:
  // A term that is argument^order times a series which does not vanish.
  struct Zero {
    Node argument = no_node;
    int order = 0;
    Node scaled = no_node;   // the argument, in units within which the series converges fast
    Node regular = no_node;  // the series
  };
  class Cancellation;

  Zero zero_from(const Series& series, Node argument, double unit);
  Zero through_inner_zero(Zero outer);
  Node regular_part(Node factor, const Zero& zero);
  std::map<Node, std::optional<Zero>> zeros_in(const Product& product);
  const std::optional<Zero>& zero_of(Node factor);
  int cancelled_in(Node node) const;

  Graph& graph_;
  Algebra& algebra_;
  Algebra::Image image_;
  std::map<Node, std::optional<Zero>> zeros_;
  std::map<Node, int> cancelled_;  // the order of the zeros that cancel within a product
};

}  // namespace dynscan
