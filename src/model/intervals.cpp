#include "model/intervals.hpp"

namespace dynscan {
namespace {

// For a function that has its extremes at the corners.
template <class F>
Interval at_corners(const Interval& a, const Interval& b, F function) {
  const std::array corners{function(a.low, b.low), function(a.low, b.high), function(a.high, b.low),
                           function(a.high, b.high)};
  if (std::ranges::any_of(corners, [](double value) { return std::isnan(value); })) return {};
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

Interval from_operands(const Term& term, const Interval& a, const Interval& b, const Interval& c) {
  const auto own = [&](double x, double y) { return evaluate(term, x, y, c.low); };
  if (term.is_condition()) return {0, 1};
  if (term.op == Op::select || term.op == Op::rarely) return hull(b, c);
  if (a.is_point() && b.is_point() && c.is_point()) return at_corners(a, b, own);
  switch (term.op) {
    case Op::parameter:
    case Op::negate:
    case Op::add:
    case Op::multiply:
    case Op::min:
    case Op::max:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::exp:
    case Op::sqrt: return at_corners(a, b, own);
    case Op::divide: return b.low > 0 || b.high < 0 ? at_corners(a, b, own) : Interval{};
    case Op::fma: return at_corners(at_corners(a, b, std::multiplies()), c, std::plus());
    case Op::abs: return hull({0, 0}, at_corners(a, b, own));
    case Op::mod: return hull({0, 0}, b);
    case Op::sin:
    case Op::cos:
    case Op::tanh: return {-1, 1};
    default: return {};
  }
}

}  // namespace

Interval interval_of(const Graph& graph, Node term, const std::function<Interval(const Term&)>& of_leaf) {
  std::map<Node, Interval> known{{no_node, {0, 0}}};
  for (const Node node : graph.needed_by({term})) {
    const Term& own = graph[node];
    const auto [a, b, c] = own.operands;
    known[node] = own.op == Op::number ? Interval{own.value, own.value}
                  : a == no_node       ? of_leaf(own)
                                       : from_operands(own, known[a], known[b], known[c]);
  }
  return known[term].low <= known[term].high ? known[term] : Interval{};
}

}  // namespace dynscan
