#include "model/magnitudes.hpp"

#include "model/slopes.hpp"

namespace dynscan {
namespace {

class Magnitudes {
 public:
  Magnitudes(Graph& graph, double time_weight) : g_(graph), time_weight_(time_weight) {}

  void visit(Node node) { known_[node] = magnitude(node, Term(g_[node])); }
  Node of(Node node) const { return known_.at(node); }

 private:
  Node size(Node node) { return g_.call(Op::abs, g_[node].op == Op::negate ? g_[node].operands[0] : node); }
  // Nothing cancels in it.
  bool is_plain(Node node) { return of(node) == size(node); }

  Node of_product(Node a, Node b) {
    if (is_plain(a) || is_plain(b)) return g_.multiply(of(a), of(b));
    const Node first = g_.multiply(size(a), of(b));
    return g_.fused_add(first, g_.multiply(size(b), of(a)));
  }

  Node magnitude(Node node, const Term& term) {
    const auto [a, b, c] = term.operands;
    if (term.is_condition()) return no_node;
    if (term.op == Op::time) return g_.multiply(g_.number(time_weight_), size(node));
    if (a == no_node || (term.depends & on_orbit) == 0) return size(node);
    const auto with_slope = [&, a = a](Node slope) {
      return g_.add(g_.multiply(size(slope), of(a)), size(node));
    };
    switch (term.op) {
      case Op::parameter:
      case Op::negate:
      case Op::saturated:
      case Op::abs:
      case Op::mod: return of(a);
      case Op::add:
      case Op::hypot: return g_.fused_add(of(a), of(b));
      case Op::multiply: return is_plain(a) && is_plain(b) ? size(node) : of_product(a, b);
      case Op::fma: return g_.fused_add(of_product(a, b), of(c));
      case Op::divide: {
        if (is_plain(a) && is_plain(b)) return size(node);
        const Node inverse = size(g_.divide(g_.number(1), b));
        return g_.multiply(is_plain(b) ? of(a) : g_.add(g_.multiply(size(node), of(b)), of(a)), inverse);
      }
      case Op::select: return g_.select(a, of(b), of(c));
      case Op::rarely: return g_.rarely(a, of(b), of(c));
      case Op::min: return g_.select(g_.compare(Op::less, a, b), of(a), of(b));
      case Op::max: return g_.select(g_.compare(Op::less, b, a), of(a), of(b));
      case Op::sign:
      case Op::floor:
      case Op::ceil:
      case Op::round:
      case Op::atan2:
      case Op::table_slope:
      case Op::entry:
      case Op::pair:
      case Op::gridded:
      case Op::lgamma: return size(node);
      // The slopes of these are bounded, or follow from the value, which spares a second library function.
      case Op::sin:
      case Op::cos:
      case Op::tanh:
      case Op::atan:
      case Op::erf: return term.op == Op::cos ? g_.add(of(a), size(node)) : of(a);
      case Op::sinh:
      case Op::expm1: return with_slope(g_.add(size(node), g_.number(1)));
      case Op::cosh:
      case Op::erfc:
      case Op::exprel: return with_slope(node);
      case Op::pow: return is_plain(a) ? size(node) : with_slope(g_.divide(g_.multiply(b, node), a));
      case Op::sqrt:
      case Op::cbrt: return is_plain(a) ? size(node) : with_slope(slope_of(g_, term.op, a, node));
      default: return with_slope(slope_of(g_, term.op, a, node));
    }
  }

  Graph& g_;
  double time_weight_;
  std::map<Node, Node> known_;
};

}  // namespace

Nodes magnitudes(Graph& graph, const Nodes& outputs, double time_weight) {
  Magnitudes all(graph, time_weight);
  for (const Node node : graph.needed_by(outputs)) all.visit(node);
  Nodes result;
  for (const Node node : outputs) result.push_back(all.of(node));
  return result;
}

}  // namespace dynscan
