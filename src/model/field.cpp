#include "model/field.hpp"

#include <set>

namespace dynscan {

bool moves(const Field& field, const Leaf& leaf) {
  if (leaf.kind == dyn::leaf_partner) return moves(field, field.leaves[leaf.index]);
  if (leaf.kind == dyn::leaf_mean) return !field.network || !field.gathered[leaf.index].fixed;
  return leaf.kind == dyn::leaf_value || leaf.kind == dyn::leaf_running;
}

bool is_same_everywhere(const Field& field, const Leaf& leaf) {
  return leaf.kind == dyn::leaf_mean && !(field.network && field.gathered[leaf.index].is_for_each_node());
}

Node as_cell(const Field& field, Graph& graph, Node value) {
  if (field.cells == Field::Cells::real) return value;
  return field.cells == Field::Cells::bit ? graph.as_real(graph.as_condition(value))
                                          : graph.call(Op::round, value);
}

std::vector<std::size_t> leaves_of(const Field& field, const Graph& graph, const Nodes& outputs) {
  std::set<std::size_t> found;
  Nodes open = outputs;
  const std::function<void(int)> add = [&](int index) {
    if (!found.insert(static_cast<std::size_t>(index)).second) return;
    const Leaf& leaf = field.leaves[index];
    if (leaf.kind == dyn::leaf_mean) open.push_back(field.mean_terms[leaf.index]);
    if (leaf.kind == dyn::leaf_partner || leaf.kind == dyn::leaf_by_distance) add(leaf.index);
  };
  while (!open.empty()) {
    for (const Node node : graph.needed_by(std::exchange(open, {}))) {
      if (graph[node].op == Op::state) add(graph[node].index);
    }
  }
  return {found.begin(), found.end()};
}

Nodes jumps_in(const Graph& graph, const Nodes& outputs) {
  Nodes found = graph.needed_by(outputs);
  std::erase_if(found, [&](Node node) {
    const Op op = graph[node].op;
    return op != Op::less && op != Op::less_equal && op != Op::atan2 && (op < Op::sign || op > Op::mod);
  });
  return found;
}

std::int64_t means_of(const Field& field, const Graph& graph, const Nodes& outputs) {
  std::int64_t bits = 0;
  for (const std::size_t index : leaves_of(field, graph, outputs)) {
    if (field.leaves[index].kind == dyn::leaf_mean) bits |= std::int64_t{1} << field.leaves[index].index;
  }
  return bits;
}

}  // namespace dynscan
