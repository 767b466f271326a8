#include "codegen/pieces.hpp"

#include <algorithm>
#include <set>

namespace dynscan {
namespace {

// Roughly in lines. A whole function is the faster one, as its values can stay in registers.
constexpr std::size_t largest_whole_function = 600;
constexpr std::size_t piece_size = 300;

bool is_leaf(const Term& term) { return term.operands[0] == no_node; }
bool is_of_vector(const Term& term) { return (term.depends & on_tangent) != 0; }
std::size_t size_of(const Term& term) { return is_leaf(term) ? 0 : is_in_library(term.op) ? 8 : 1; }

}  // namespace

bool is_in_library(Op op) { return op > Op::sqrt && op <= Op::lgamma && op != Op::exprel; }

bool needs_pieces(const Graph& graph, const Nodes& nodes, const Nodes& outputs) {
  std::size_t size = outputs.size();
  for (const Node node : nodes) size += size_of(graph[node]);
  return size > largest_whole_function;
}

std::vector<Piece> cut_into_pieces(const Graph& graph, Nodes nodes, const Nodes& outputs,
                                   const std::function<bool(Node)>& can_be_passed) {
  std::multimap<Node, std::size_t> as_output;
  for (std::size_t i = 0; i < outputs.size(); ++i) as_output.emplace(outputs[i], i);
  // Outputs that take no computing come with no node.
  const std::set<Node> computed(nodes.begin(), nodes.end());
  for (const Node node : std::set<Node>(outputs.begin(), outputs.end())) {
    if (!computed.contains(node)) nodes.push_back(node);
  }
  std::stable_partition(nodes.begin(), nodes.end(), [&](Node node) { return !is_of_vector(graph[node]); });

  std::vector<Piece> pieces;
  std::map<Node, std::size_t> unpassed;  // with the piece that computes each
  const std::function<void(Node)> need_operands_of = [&](Node node) {
    for (const Node operand : graph[node].operands) {
      if (!computed.contains(operand)) continue;
      if (graph[operand].is_condition()) need_operands_of(operand);
      const auto found = unpassed.find(operand);
      if (found == unpassed.end() || found->second + 1 == pieces.size()) continue;
      pieces[found->second].passes.push_back(operand);
      unpassed.erase(found);
    }
  };
  std::size_t size = 0;
  for (const Node node : nodes) {
    const Term& term = graph[node];
    if (pieces.empty() || size >= piece_size || pieces.back().of_vector != is_of_vector(term)) {
      pieces.push_back({is_of_vector(term), {}, {}});
      size = 0;
    }
    for (auto [output, end] = as_output.equal_range(node); output != end; ++output, ++size)
      pieces.back().outputs.push_back(output->second);
    if (!computed.contains(node)) continue;
    size += size_of(term);
    need_operands_of(node);
    if (!is_leaf(term) && can_be_passed(node)) unpassed[node] = pieces.size() - 1;
  }
  return pieces;
}

}  // namespace dynscan
