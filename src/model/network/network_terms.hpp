// The terms that only networks have: other nodes, sums over them, and values for each node.
#pragma once

#include "model/network/gathering.hpp"

namespace dynscan {

class NetworkTerms : public Scope::Extension, public Gathering {
 public:
  // With `factors`, sums are factored where they can be.
  NetworkTerms(Field& of, Graph& in, std::size_t variables, Scope& scope, bool factors)
      : Gathering(of, in, variables), scope_(scope), factors_(factors) {}

  std::optional<Node> name(const std::string& word, const Lookup& lookup) override;
  std::optional<Node> call(const std::string& word, const Nodes& operands) override;
  std::optional<Node> operation(const std::string& word, const Nodes& operands) override;
  Node finish(Node term, Stabiliser& stabiliser) override;
  Names known_names(bool functions) const override;
  std::optional<Node> whole_array(const DataArray& array) override;
  void check_index(const DataArray& array, const Syntax& written, Node index, u64 size) override;
  std::optional<Node> index_of_sum(const Syntax& sum) override;

 private:
  // A term that stands for itself: real, outside any sum, and in its stable form.
  Node closed(Node term, std::string_view place);
  Node sum(Node index, Node term);
  Node at_node(Node term, Node index);
  Node at_one_node(Node term, Node index);

  Scope& scope_;
  bool factors_;
  std::map<std::pair<Node, Node>, Node> linked_;  // by the term and the index
};

}  // namespace dynscan
