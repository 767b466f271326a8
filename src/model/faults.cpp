#include "model/faults.hpp"

#include "kernels/data/axis.hpp"
#include "kernels/launch.hpp"

namespace dynscan {
namespace {

Node fault_of_call(Graph& g, const Term& call) {
  const Nodes arguments = g.arguments_of(call);
  const Node gap = g.call_grid(Op::gap, *call.array, arguments);
  Node marker = g.number(0);
  const auto add = [&](std::size_t kind, dyn::Failure failure) {
    const Node is_it = g.compare(Op::equal, gap, g.number(static_cast<double>(kind)));
    marker = g.select(is_it, g.number(dyn::marker_of(failure)), marker);
  };
  add(dyn::gap_missing, dyn::failure_missing_value);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const bool moves = (g[arguments[k]].depends & on_state) != 0;
    add(dyn::gap_outside + k, moves ? dyn::failure_left_data : dyn::failure_data_ended);
  }
  return marker;
}

}  // namespace

Node first_fault(Graph& graph, Node a, Node b) {
  if (a == no_node || a == b) return b;
  return b == no_node ? a : graph.select(graph.compare(Op::equal, a, graph.number(0)), b, a);
}

Node data_fault(Graph& graph, const Nodes& terms) {
  std::map<Node, Node> faults{{no_node, no_node}};
  for (const Node node : graph.needed_by(terms)) {
    const Term term = graph[node];
    const auto [a, b, c] = term.operands;
    Node later = first_fault(graph, faults[b], faults[c]);
    if (term.op == Op::select && faults[b] != faults[c]) {
      const auto or_none = [&](Node fault) { return fault != no_node ? fault : graph.number(0); };
      const Node if_so = or_none(faults[b]);
      later = graph.select(a, if_so, or_none(faults[c]));
    }
    faults[node] = first_fault(graph, faults[a], later);
    if (term.op == Op::gridded) faults[node] = first_fault(graph, faults[node], fault_of_call(graph, term));
  }
  Node found = no_node;
  for (const Node term : terms) found = first_fault(graph, found, faults[term]);
  return found;
}

Nodes conditions_in(const Graph& graph, const Nodes& terms) {
  Nodes found = graph.needed_by(terms);
  std::erase_if(found, [&](Node node) {
    const Term& term = graph[node];
    return term.op < Op::less || term.op > Op::equal || term.operands[0] == term.operands[1];
  });
  return found;
}

}  // namespace dynscan
