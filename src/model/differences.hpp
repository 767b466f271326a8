// A PDE's central differences: u_x to u_xxxx.
#pragma once

#include <set>

#include "model/field_leaves.hpp"

namespace dynscan {

class Differences {
 public:
  struct Stencil {
    Node term;
    int axis;
    int order;
  };

  explicit Differences(FieldLeaves& leaves) : leaves_(leaves), g_(leaves.graph) {}

  Node derivative(Node term, int axis, int order);
  // Adds up the coefficients of each difference, so that a linear operator of any order costs one stencil.
  Node collect(Node rate);

  // The differences that a term takes at its own site.
  std::vector<Stencil> stencils_in(Node term) const;
  // Replacements for the term's odd differences along an axis, which give their values halfway to the next
  // site from the nearest sites on both sides.
  std::map<Node, Node> at_next_face(Node term, int axis);

  // Whether the term takes an odd difference along the axis of a term that holds another. Each of the two
  // is blind to a field that alternates from site to site, though together they stand for an even derivative.
  bool nests_odd_ones(Node term, int axis) const { return (history_of(term).nested >> axis & 1) != 0; }
  bool holds_odd_one(Node term, int axis) const { return (history_of(term).odd >> axis & 1) != 0; }
  // Tells that `result` is a derivative, for all that is asked above.
  void note(Node result, const Stencil& stencil);
  // Tells that `result` is made from `term` at other sites, and so holds the same differences.
  void inherit(Node result, Node term);
  // Tells that another node stands for this one from here on, as its stable form does.
  void rename(Node node, Node other);

 private:
  using Sum = std::vector<std::pair<Node, Node>>;  // terms with their coefficients

  // A bit for each axis.
  struct History {
    unsigned odd = 0;
    unsigned nested = 0;
  };

  History history_of(Node term) const;
  void add_terms(Node node, Node coefficient, const std::set<Node>& linear, Sum& sum);

  FieldLeaves& leaves_;
  Graph& g_;
  std::set<Node> differences_;  // each without its weight and its power of the spacing
  std::map<Node, Stencil> stencils_;
  std::map<Node, History> histories_;
};

}  // namespace dynscan
