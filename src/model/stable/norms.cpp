#include "model/stable/norms.hpp"

#include <algorithm>

namespace dynscan {
namespace {

constexpr int deepest_sum = 8;

// Gathers the terms of which `node` is the sum of squares; false if it is something else.
bool gather_squared(const Graph& g, Node node, Nodes& squared, int depth = 0) {
  const Term& term = g[node];
  const auto [a, b, c] = term.operands;
  if (depth > deepest_sum) return false;
  if (term.op == Op::add)
    return gather_squared(g, a, squared, depth + 1) && gather_squared(g, b, squared, depth + 1);
  if ((term.op != Op::multiply && term.op != Op::fma) || a != b) return false;
  squared.push_back(a);
  return term.op == Op::multiply || gather_squared(g, c, squared, depth + 1);
}

}  // namespace

Nodes components_of(const Graph& graph, Node node) {
  const Term& term = graph[node];
  if (term.op == Op::abs) return {term.operands[0]};
  if (term.op == Op::hypot) return {term.operands[0], term.operands[1]};
  Nodes squared;
  return term.op == Op::sqrt && gather_squared(graph, term.operands[0], squared) ? squared : Nodes{};
}

std::optional<StableForm> form_at_rest(Graph& graph, Algebra& algebra, Node node, Node norm,
                                       const Algebra::Image& image) {
  const Nodes components = components_of(graph, norm);
  const Product& product = algebra.factored(node);
  Monomial factors = product.factors;
  // The sum of squares is the norm twice.
  if (const Node square = graph[norm].operands[0]; graph[norm].op == Op::sqrt && factors.contains(square))
    factors = times(factors, {{square, -1}, {norm, 2}}, factors.at(square));
  int order = 0;  // to which it vanishes
  for (const auto& [factor, exponent] : factors) {
    const bool is_component = std::find(components.begin(), components.end(), factor) != components.end();
    if (factor != norm && exponent < 0 && (graph[factor].depends & on_orbit) != 0) return std::nullopt;
    if (factor == norm || is_component) order += exponent;
  }
  if (order < 1) return std::nullopt;
  const Node at_rest = graph.compare(Op::equal, image(norm), graph.number(0));
  const bool still_divides = factors.contains(norm) && factors.at(norm) < 0;
  return StableForm{at_rest,
                    still_divides ? graph.number(0) : algebra.node_of(factors, product.coefficient, image)};
}

}  // namespace dynscan
