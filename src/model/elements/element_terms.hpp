// The PDE language on finite elements: coordinates, derivatives, vectors and means.
//
// An element has first derivatives only. So every second derivative is read as the divergence of a flux,
// and is a leaf of the equation until balance_of() takes it out, to be integrated by parts.
#pragma once

#include "model/elements/point_terms.hpp"
#include "model/vectors.hpp"

namespace dynscan {

class ElementTerms : public Scope::Extension, public PointTerms {
 public:
  ElementTerms(Field& of, Graph& in, std::size_t variables, const Names& coordinates);

  std::optional<Node> name(const std::string& word, const Lookup& lookup) override;
  std::optional<Node> call(const std::string& word, const Nodes& operands) override;
  std::optional<Node> operation(const std::string& word, const Nodes& operands) override {
    return vectors_.operation(word, operands);
  }
  Node finish(Node term, Stabiliser& stabiliser) override;
  Names known_names(bool functions) const override;

  struct Fluxes {
    Nodes all;
    Nodes past_mirror;  // the part that `reflect` does not stop on a box, as it is in no div(...)
  };
  // The source and the fluxes of an equation. Throws a Refusal if it has no weak form.
  std::pair<Node, Fluxes> balance_of(Node equation);
  // Throws a Refusal if the term has one.
  void refuse_second_derivatives(Node term) const;
  // From now on, no expression may have second derivatives.
  void close() { closed_ = true; }

 private:
  struct Divergence {
    Nodes flux;
    bool stops_at_mirror;

    bool operator==(const Divergence&) const = default;
  };

  bool has_divergence(const Nodes& terms) const;
  // Of a term that must be continuous.
  Node slope_of(Node term, int axis) const;
  Node divergence(const Divergence& wanted);
  Node partial(Node term, const std::vector<int>& axes);
  Nodes components(const Vectors::Vector& vector) const;
  Node mean(Node term);

  Names coordinates_;
  Vectors vectors_;
  std::map<Node, Divergence> divergences_;
  std::map<Node, Node> means_;
  bool closed_ = false;
};

}  // namespace dynscan
