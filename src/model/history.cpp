#include "model/history.hpp"

#include <set>

namespace dynscan {

std::vector<int> delays_in(const Graph& graph, const Nodes& terms) {
  if (graph.delays().empty()) return {};
  std::set<int> found;
  for (const Node node : graph.needed_by(terms)) {
    if (graph[node].op == Op::past || graph[node].op == Op::past_rate) found.insert(graph[node].index);
  }
  return {found.begin(), found.end()};
}

}  // namespace dynscan
