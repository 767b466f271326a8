#include "model/noise.hpp"

#include <algorithm>

#include "model/chain_rule.hpp"
#include "model/derivative.hpp"

namespace dynscan {
namespace {

// Calls combine(a, b) for the drifts, and for each noise's factors.
template <class F>
NoisyTerm partwise(const NoisyTerm& a, const NoisyTerm& b, F combine) {
  NoisyTerm result{combine(a.drift, b.drift), {}};
  const auto factor = [](const NoisyTerm& of, int noise) {
    return of.factors.contains(noise) ? of.factors.at(noise) : no_node;
  };
  for (const NoisyTerm* side : {&a, &b}) {
    for (const auto& [noise, unused] : side->factors)
      result.factors[noise] = combine(factor(a, noise), factor(b, noise));
  }
  return result;
}

std::optional<NoisyTerm> split(Graph& graph, const Term& term, const std::array<NoisyTerm, 3>& operands) {
  Sparse s(graph);
  const auto& [a, b, c] = operands;
  const auto sum = [&](const NoisyTerm& x, const NoisyTerm& y) {
    return partwise(x, y, [&](Node p, Node q) { return s.add(p, q); });
  };
  switch (term.op) {
    case Op::parameter: return a;
    case Op::negate: return partwise(a, {}, [&](Node p, Node) { return s.negate(p); });
    case Op::add: return sum(a, b);
    case Op::multiply:
    case Op::fma: {
      if (!a.factors.empty() && !b.factors.empty()) return std::nullopt;
      const Node factor = a.factors.empty() ? a.drift : b.drift;
      return sum(partwise(a.factors.empty() ? b : a, {}, [&](Node p, Node) { return s.multiply(factor, p); }),
                 c);
    }
    case Op::divide:
      if (!b.factors.empty()) return std::nullopt;
      return partwise(a, {}, [&](Node p, Node) { return s.divide(p, term.operands[1]); });
    case Op::select: return partwise(b, c, [&](Node p, Node q) { return s.select(term.operands[0], p, q); });
    case Op::rarely:
      return partwise(b, c, [&](Node p, Node q) {
        const Node first = s.dense(p);
        return s.sparse(graph.rarely(term.operands[0], first, s.dense(q)));
      });
    default: return std::nullopt;
  }
}

}  // namespace

bool uses_noise(const Graph& graph, const Nodes& terms) {
  const Nodes nodes = graph.needed_by(terms);
  return std::any_of(nodes.begin(), nodes.end(), [&](Node node) { return graph[node].op == Op::wiener; });
}

std::optional<NoisyTerm> split_noise(Graph& graph, Node term) {
  std::map<Node, NoisyTerm> forms{{no_node, {}}};
  for (const Node node : graph.needed_by({term})) {
    const Term own = graph[node];
    const std::array operands{forms[own.operands[0]], forms[own.operands[1]], forms[own.operands[2]]};
    if (own.op == Op::wiener) {
      forms[node] = {no_node, {{own.index, graph.number(1)}}};
    } else if (std::all_of(operands.begin(), operands.end(),
                           [](const auto& each) { return each.factors.empty(); })) {
      forms[node] = {node, {}};
    } else if (const auto form = split(graph, own, operands)) {
      forms[node] = *form;
    } else {
      return std::nullopt;
    }
  }
  return forms[term];
}

Nodes noise_in(System& system, Node term) {
  Nodes rates;
  for (const Nodes& factors : system.ode().diffusion) {
    const Node rate = derivatives(system.graph, {term}, factors)[0];
    if (system.graph.number_of(rate) != 0.0) rates.push_back(rate);
  }
  return rates;
}

}  // namespace dynscan
