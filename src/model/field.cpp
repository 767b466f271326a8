#include "model/field.hpp"

#include <set>

namespace dynscan {

std::vector<std::size_t> leaves_of(const Field& field, const Graph& graph, const Nodes& outputs) {
  std::set<std::size_t> found;
  for (Nodes open = outputs; !open.empty();) {
    for (const Node node : graph.needed_by(std::exchange(open, {}))) {
      const auto index = static_cast<std::size_t>(graph[node].index);
      if (graph[node].op != Op::state || !found.insert(index).second) continue;
      const Leaf& leaf = field.leaves[index];
      if (leaf.kind == dyn::leaf_mean) open.push_back(field.mean_terms[static_cast<std::size_t>(leaf.index)]);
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
