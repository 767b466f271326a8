// The terms that only fields have: neighbours, sums over them, means, differences in space and fluxes.
#pragma once

#include "model/fluxes.hpp"
#include "model/system.hpp"

namespace dynscan {

class FieldTerms : public Scope::Extension, public FieldLeaves {
 public:
  using FieldLeaves::FieldLeaves;

  std::optional<Node> name(const std::string& word, const Lookup& lookup) override;
  std::optional<Node> call(const std::string& word, const Nodes& operands) override;
  std::optional<Node> operation(const std::string& word, const Nodes& operands) override;
  Node finish(Node term, Stabiliser& stabiliser) override;
  Names known_names(bool functions) const override;

  // For a PDE, once its boundary's values are read: the system's terms, and all that are read later, take the
  // values beyond the ends from them.
  void close(System& system);

  bool in_block_rule = false;
  bool of_agent = false;  // the expression may use an agent's own terms

 private:
  Node bounded(Node term);
  Node neighbour(const Nodes& operands);
  Node neighbour_sum(Node term, dyn::GroupKind kind);
  Node mean(Node term);
  Node bit(Node number, Node place);
  Node laplacian(Node term);

  Node in_second_half(int axis);
  Node partner(Node term, int axis, bool or_own);
  Node block_sum(Node term);

  Differences differences_{*this};
  Fluxes fluxes_{*this, differences_};
  bool closed_ = false;
};

}  // namespace dynscan
