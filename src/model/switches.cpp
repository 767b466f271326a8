#include "model/switches.hpp"

#include <algorithm>
#include <map>

#include "model/plateaus.hpp"

namespace dynscan {
namespace {

// Each node of the equations has two forms: `held` uses the mode leaves, and `free` the modes that are
// right at the state.
class Rewriter {
 public:
  explicit Rewriter(System& system) : system_(system), g_(system.graph) {}

  void rewrite() {
    bool partial = false;
    for (const Node node : g_.needed_by(system_.equations)) {
      const Term term = g_[node];
      const bool changes = (term.depends & on_orbit) != 0;
      forms_[node] = changes ? rewritten(node, term) : Forms{node, node};
      partial = partial || (changes && has_limited_range(term.op));
      system_.ode().hidden_jumps =
          system_.ode().hidden_jumps || (term.op == Op::atan2 && (term.depends & on_state) != 0);
    }
    for (Node& equation : system_.equations) {
      const Forms forms = forms_[equation];
      // A step looks a little past a switch, where the held branch may not exist: if(x > 0, sqrt(x), 0).
      equation = partial ? g_.select(g_.compare(Op::equal, forms.held, forms.held), forms.held, forms.free)
                         : forms.held;
    }
  }

 private:
  struct Forms {
    Node held = no_node;
    Node free = no_node;
  };

  Node add_mode(Node right_mode) {
    system_.ode().modes.push_back(right_mode);
    return g_.leaf((g_[right_mode].depends & on_state) != 0 ? Op::mode : Op::time_mode,
                   static_cast<int>(system_.ode().modes.size()) - 1);
  }

  // For the mode that was added last. An argument may come to rest on its switch, as in max(x, 0) > 0.
  void add_guard(Node guard, Node argument, Node mode) {
    const Node is_wrong =
        g_.compare(Op::less, g_.number(0), g_.call(Op::abs, g_.subtract(mode, system_.ode().modes.back())));
    system_.ode().guards.push_back(through_plateaus(g_, guard, argument, is_wrong));
  }

  // The result stays `mode` while the argument is within [mode + low, mode + low + 1].
  Forms whole_part(Op op, Forms argument) {
    const Node free = g_.call(op, argument.free);
    const Node mode = add_mode(free);
    const double low = op == Op::floor ? 0 : op == Op::ceil ? -1 : -0.5;
    const Node above = g_.subtract(argument.held, g_.add(mode, g_.number(low)));
    const Node below = g_.subtract(g_.add(mode, g_.number(low + 1)), argument.held);
    add_guard(g_.multiply(above, below), argument.held, mode);
    return {mode, free};
  }

  // A difference that is not fused, so that its sign is that of the comparison.
  Node gap(Node from, Node to) { return g_.subtract(g_.opaque(to), g_.opaque(from)); }

  Forms comparison(Node free, Forms a, Forms b) {
    const Node one = g_.number(1);
    const Node mode = add_mode(g_.select(free, one, g_.number(-1)));
    const Node distance = gap(a.held, b.held);
    add_guard(g_.multiply(mode, distance), distance, mode);
    return {g_.compare(Op::less, g_.number(0), mode), free};
  }

  // A series would run straight through the kink of abs, min or max.
  Node across_kink(Op op, Forms a, Forms b) {
    if (op == Op::abs) b = {g_.negate(a.held), g_.negate(a.free)};
    const Node less = comparison(g_.compare(Op::less, a.free, b.free), a, b).held;
    return op == Op::min ? g_.select(less, a.held, b.held) : g_.select(less, b.held, a.held);
  }

  Forms rewritten(Node node, const Term& term) {
    const Forms a = forms_[term.operands[0]];
    const Forms b = forms_[term.operands[1]];
    const Forms c = forms_[term.operands[2]];
    const Node zero = g_.number(0);
    const Node free = g_.with_operands(node, {a.free, b.free, c.free});
    const bool has_kink = term.op == Op::abs || term.op == Op::min || term.op == Op::max;
    if (has_kink && system_.ode().method == Ode::Method::taylor) return {across_kink(term.op, a, b), free};
    switch (term.op) {
      case Op::less:
      case Op::less_equal: return comparison(free, a, b);
      case Op::sign: {
        const Node mode = add_mode(free);
        const Node off_zero = g_.negate(g_.call(Op::abs, a.held));
        const Node signed_value = g_.multiply(mode, a.held);
        add_guard(g_.select(g_.compare(Op::equal, mode, zero), off_zero, signed_value), a.held, mode);
        return {mode, free};
      }
      case Op::floor:
      case Op::ceil:
      case Op::round: return whole_part(term.op, a);
      case Op::mod: {
        const Forms turns = whole_part(Op::floor, {g_.divide(a.held, b.held), g_.divide(a.free, b.free)});
        return {g_.subtract(a.held, g_.multiply(b.held, turns.held)),
                g_.subtract(a.free, g_.multiply(b.free, turns.free))};
      }
      default: return {g_.with_operands(node, {a.held, b.held, c.held}), free};
    }
  }

  System& system_;
  Graph& g_;
  std::map<Node, Forms> forms_;
};

}  // namespace

bool has_limited_range(Op op) {
  constexpr std::array limited{Op::sqrt,  Op::pow,   Op::log,  Op::log2,
                               Op::log10, Op::log1p, Op::asin, Op::acos};
  return std::find(limited.begin(), limited.end(), op) != limited.end();
}

bool jumps_with_state(const Graph& graph, const Nodes& terms) {
  const Nodes nodes = graph.needed_by(terms);
  return std::any_of(nodes.begin(), nodes.end(), [&](Node node) {
    const Op op = graph[node].op;
    const bool jumps =
        op == Op::less || op == Op::less_equal || op == Op::atan2 || (op >= Op::sign && op <= Op::mod);
    return jumps && (graph[node].depends & on_state) != 0;
  });
}

void expose_switches(System& system) {
  // A noisy orbit would cross a switch again and again.
  if (system.noises.empty()) Rewriter(system).rewrite();
  Graph& g = system.graph;
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    const Node circumference = system.circumferences[i];
    if (circumference == no_node) continue;
    const Node angle = g.leaf(Op::state, static_cast<int>(i));
    system.ode().guards.push_back(g.multiply(angle, g.subtract(circumference, angle)));
  }
}

}  // namespace dynscan
