#include "model/small_values.hpp"

#include <algorithm>

#include "model/derivative.hpp"

namespace dynscan {
namespace {

// The greatest value that a term can have, as a term of parameters alone. There is one if all that changes in
// it is which way its choices go.
std::optional<Node> upper_bound_of(Graph& g, Node term) {
  using Bounds = std::pair<Node, Node>;
  const auto hull = [&](Bounds a, Bounds b) {
    return Bounds{g.call(Op::min, a.first, b.first), g.call(Op::max, a.second, b.second)};
  };
  const auto sum = [&](Bounds a, Bounds b) {
    return Bounds{g.add(a.first, b.first), g.add(a.second, b.second)};
  };
  const auto scaled = [&](Node factor, Bounds b) {
    const Bounds ends{g.multiply(factor, b.first), g.multiply(factor, b.second)};
    return hull(ends, {ends.second, ends.first});
  };
  const auto product = [&](Bounds a, Bounds b) {
    const Bounds low = scaled(a.first, b);
    return hull(low, scaled(a.second, b));
  };
  const auto is_whole = [&](Node node) {
    return (g[node].depends & on_orbit) == 0 || g[node].is_condition();
  };
  std::map<Node, Bounds> bounds;
  for (const Node node : g.needed_by({term}, is_whole)) {
    const Term own = g[node];
    const auto of = [&](std::size_t operand) { return bounds[own.operands[operand]]; };
    switch (is_whole(node) ? Op::number : own.op) {
      case Op::number: bounds[node] = {node, node}; break;
      case Op::negate: bounds[node] = scaled(g.number(-1), of(0)); break;
      case Op::add: bounds[node] = sum(of(0), of(1)); break;
      case Op::multiply: bounds[node] = product(of(0), of(1)); break;
      case Op::fma: bounds[node] = sum(product(of(0), of(1)), of(2)); break;
      case Op::select: bounds[node] = hull(of(1), of(2)); break;
      default: return std::nullopt;
    }
  }
  return bounds[term].second;
}

// Those that a term's value follows smoothly, so not through a condition.
Variables variables_in(const Graph& g, Node term) {
  Variables found;
  for (const Node node : g.needed_by({term}, [&](Node each) { return g[each].is_condition(); })) {
    if (g[node].op == Op::state) found.insert(static_cast<std::size_t>(g[node].index));
  }
  return found;
}

}  // namespace

bool vanishes_with(const Graph& graph, Node term, const Variables& variables) {
  std::set<Node> vanishing;
  for (const Node node : graph.needed_by({term})) {
    const Term& own = graph[node];
    const bool a = vanishing.contains(own.operands[0]);
    const bool b = vanishing.contains(own.operands[1]);
    const bool c = vanishing.contains(own.operands[2]);
    const bool vanishes = [&] {
      switch (own.op) {
        case Op::number: return own.value == 0;
        case Op::state: return variables.contains(static_cast<std::size_t>(own.index));
        case Op::add:
        case Op::min:
        case Op::max: return a && b;
        case Op::multiply: return a || b;
        case Op::fma: return (a || b) && c;
        case Op::select: return b && c;
        case Op::rarely: return c;
        case Op::negate:
        case Op::divide:
        case Op::abs:
        case Op::pow:
        case Op::sin:
        case Op::tanh:
        case Op::expm1:
        case Op::log1p: return a;
        default: return false;
      }
    }();
    if (vanishes) vanishing.insert(node);
  }
  return vanishing.contains(term);
}

Node own_slope(System& system, std::size_t variable) {
  Nodes direction(system.dimension(), no_node);
  direction[variable] = system.graph.number(1);
  return derivatives(system.graph, {system.equations[variable]}, direction)[0];
}

Fading find_fading(System& system) {
  Graph& g = system.graph;
  std::vector<Variables> inputs;
  for (const Node equation : system.equations) inputs.push_back(variables_in(g, equation));
  Fading fading;
  // A fading variable follows no others but those found before it, so it lies on no feedback loop.
  const auto is_fading = [&](std::size_t other) { return fading.variables.contains(other); };
  constexpr int longest_chain = 4;
  for (int round = 0; round < longest_chain; ++round) {
    for (std::size_t i = 0; i < system.dimension(); ++i) {
      if (is_fading(i) || inputs[i].count(i) == 0 ||
          !std::all_of(inputs[i].begin(), inputs[i].end(),
                       [&](std::size_t k) { return k == i || is_fading(k); })) {
        continue;
      }
      const bool refilled =
          !vanishes_with(g, system.equations[i], {i}) ||
          std::any_of(system.ode().events.begin(), system.ode().events.end(),
                      [&](const Event& event) { return !vanishes_with(g, event.reset[i], {i}); });
      const std::optional<Node> slope = refilled ? upper_bound_of(g, own_slope(system, i)) : std::nullopt;
      if (!slope) continue;
      fading.steepest = fading.variables.empty() ? *slope : g.call(Op::max, fading.steepest, *slope);
      fading.variables.insert(i);
    }
  }
  // They could still be the only seed of a population.
  for (std::size_t i = 0; i < system.dimension() && !fading.variables.empty(); ++i) {
    if (is_fading(i) || vanishes_with(g, system.equations[i], {i})) continue;
    Variables together = fading.variables;
    together.insert(i);
    if (vanishes_with(g, system.equations[i], together)) return {};
  }
  return fading;
}

}  // namespace dynscan
