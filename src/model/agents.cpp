#include "model/agents.hpp"

#include <fmt/core.h>

namespace dynscan {

Names agent_names(const Field& field, bool functions) {
  if (functions) return {"here"};
  Names names{"agents", "agent"};
  for (int axis = field.first_axis(); axis < 3; ++axis) names.push_back("d" + field.axes[axis].name);
  return names;
}

std::optional<Node> agent_term(FieldLeaves& leaves, const std::string& word) {
  const Field& field = leaves.field;
  if (word == "agents") return leaves.leaf({dyn::leaf_value, field.agents->counter});
  if (word == "agent") return leaves.leaf({dyn::leaf_number});
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    if (word == "d" + field.axes[axis].name) return leaves.leaf({dyn::leaf_step, axis});
  }
  return std::nullopt;
}

Node pinned(FieldLeaves& leaves, Node term) {
  return leaves.replaced(term, [&](const Leaf& leaf) {
    const Node own = leaves.leaf(leaf);
    const bool of_site = leaf.kind == dyn::leaf_value || leaf.kind == dyn::leaf_coordinate;
    return of_site ? leaves.leaf({dyn::leaf_pinned, leaves.graph[own].index}) : own;
  });
}

Node unpinned(FieldLeaves& leaves, Node term) {
  return leaves.replaced(term, [&](const Leaf& leaf) {
    return leaf.kind == dyn::leaf_pinned ? leaves.graph.leaf(Op::state, leaf.index) : leaves.leaf(leaf);
  });
}

bool has_leaf(const FieldLeaves& leaves, Node term, dyn::LeafKind kind) {
  return std::ranges::any_of(leaves_of(leaves.field, leaves.graph, {term}),
                             [&](std::size_t index) { return leaves.field.leaves[index].kind == kind; });
}

void refuse_agent_terms(const FieldLeaves& leaves, Node term) {
  const Field& field = leaves.field;
  for (const std::size_t index : leaves_of(field, leaves.graph, {term})) {
    const Leaf& leaf = field.leaves[index];
    const std::string word = leaf.kind == dyn::leaf_own_value ? field.agents->values[leaf.index]
                             : leaf.kind == dyn::leaf_number  ? "agent"
                             : leaf.kind == dyn::leaf_pinned  ? "here"
                             : leaf.kind == dyn::leaf_step    ? "d" + field.axes[leaf.index].name
                                                              : "";
    if (word.empty()) continue;
    throw Scope::Extension::Refusal{
        fmt::format("an agent's '{}' is used for a site", word),
        "a site knows only how many `agents` it has; let them `set` a cell, and read that"};
  }
}

}  // namespace dynscan
