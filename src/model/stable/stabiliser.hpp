// Gives expressions a stable form for the places where the written one fails. Everywhere else they are
// computed as written, to the bit. Derivatives follow whichever form is in use.
#pragma once

#include "model/stable/removable.hpp"

namespace dynscan {

class Stabiliser {
 public:
  explicit Stabiliser(Graph& graph);
  Stabiliser(const Stabiliser&) = delete;
  Stabiliser& operator=(const Stabiliser&) = delete;

  Node stabilised(Node written);

 private:
  struct Seen {
    Node image = no_node;
    bool divides = false;  // it is a product with something other than a number below the line
    Node norm = no_node;   // one that is below the line there
  };

  Seen look_at(Node node);
  // The stable form of a product with something below the line.
  std::optional<StableForm> of_product(Node node, Node norm);

  Graph& graph_;
  Algebra algebra_;
  Algebra::Image image_;
  RemovableSingularities singularities_;
  std::map<Node, Seen> seen_{{no_node, {}}};
};

}  // namespace dynscan
