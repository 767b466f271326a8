#include "model/plateaus.hpp"

#include <cmath>
#include <map>

namespace dynscan {
namespace {

// How far the orbit is inside a plateau of each term: 0 where the term moves.
class Depths {
 public:
  explicit Depths(Graph& graph) : g_(graph), none_(graph.number(0)), endless_(graph.number(INFINITY)) {}

  // no_node if the term has no plateau.
  Node of(Node term) {
    for (const Node node : g_.needed_by({term})) depths_[node] = from_operands(Term(g_[node]));
    return depths_[term] == none_ || depths_[term] == endless_ ? no_node : depths_[term];
  }

 private:
  Node lesser(Node a, Node b) {
    if (a == none_ || b == endless_) return a;
    return b == none_ || a == endless_ ? b : g_.call(Op::min, a, b);
  }
  Node greater(Node a, Node b) {
    if (a == none_ || b == endless_) return b;
    return b == none_ || a == endless_ ? a : g_.call(Op::max, a, b);
  }
  Node choose(Node condition, Node a, Node b) { return a == b ? a : g_.select(condition, a, b); }

  // A factor that rests at 0 holds the product there.
  Node of_product(Node a, Node b) {
    Node depth = lesser(depths_[a], depths_[b]);
    for (const Node factor : {a, b}) {
      if (depths_[factor] == endless_) continue;
      depth = greater(depth, choose(g_.compare(Op::equal, factor, none_), depths_[factor], none_));
    }
    return depth;
  }

  Node from_operands(const Term& term) {
    const auto [a, b, c] = term.operands;
    if ((term.depends & on_orbit) == 0 || term.op == Op::mode || term.op == Op::time_mode) return endless_;
    if (a == no_node) return none_;
    switch (term.op) {
      case Op::min:
      case Op::max: {
        const Node takes_a = term.op == Op::min ? g_.compare(Op::less, a, b) : g_.compare(Op::less, b, a);
        return lesser(g_.call(Op::abs, g_.subtract(a, b)), choose(takes_a, depths_[a], depths_[b]));
      }
      case Op::table: {
        const Node is_level = g_.compare(Op::equal, g_.look_up(Op::table_slope, *term.array, a), none_);
        return g_.select(is_level, g_.number(1), depths_[a] == endless_ ? none_ : depths_[a]);
      }
      case Op::multiply: return of_product(a, b);
      case Op::fma: return lesser(of_product(a, b), depths_[c]);
      default: {
        Node depth = endless_;
        for (const Node operand : term.operands)
          depth = operand != no_node ? lesser(depth, depths_[operand]) : depth;
        return depth;
      }
    }
  }

  Graph& g_;
  Node none_, endless_;
  std::map<Node, Node> depths_;
};

}  // namespace

Node through_plateaus(Graph& graph, Node term, Node argument, Node goes_below) {
  const Node depth = Depths(graph).of(argument);
  if (depth == no_node) return term;
  const Node zero = graph.number(0);
  const Node rests =
      graph.compare(Op::less, zero, graph.select(graph.compare(Op::equal, term, zero), depth, zero));
  return graph.select(rests, graph.select(goes_below, graph.negate(depth), depth), term);
}

}  // namespace dynscan
