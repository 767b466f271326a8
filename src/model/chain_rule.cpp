#include "model/chain_rule.hpp"

#include <algorithm>
#include <cmath>

#include "data/gridded.hpp"
#include "model/data_array.hpp"
#include "model/slopes.hpp"
#include "model/stable/norms.hpp"

namespace dynscan {
namespace {

// From this degree on, a state within the default bound can overflow single precision.
constexpr int explosive = 4;
constexpr int deepest_positive_sum = 4;

// Whether a term is plainly above 0, or with `or_zero` not below it.
bool is_positive(const Graph& g, Node node, bool or_zero, int depth = 0) {
  const Term& term = g[node];
  const auto [a, b, c] = term.operands;
  const auto holds = [&](Node part, bool weakly) { return is_positive(g, part, weakly, depth + 1); };
  if (depth > deepest_positive_sum) return false;
  switch (term.op) {
    case Op::number: return term.value > 0;
    case Op::multiply: return or_zero && a == b;
    case Op::fma: return a == b && holds(c, or_zero);
    case Op::add: return (holds(a, or_zero) && holds(b, true)) || (holds(a, true) && holds(b, or_zero));
    default: return false;
  }
}

}  // namespace

Node is_finite(Graph& graph, Node a) {
  const Node size = graph.call(Op::abs, a);
  return graph.compare(Op::less, size, graph.number(INFINITY));
}

void ChainRule::visit(Node node, Node of_leaf) {
  const Term term = g_[node];
  const auto [a, b, c] = term.operands;
  if (a == no_node) {
    if (of_leaf != no_node) facts_[node] = {.rate = of_leaf, .growth = 1};
    return;
  }
  if (term.is_condition() || (rate(a) == no_node && rate(b) == no_node && rate(c) == no_node)) return;
  const bool is_root =
      term.op == Op::sqrt || term.op == Op::cbrt || (term.op == Op::pow && !is_at_least_one(b));
  const bool square_of_root = term.op == Op::multiply && a == b && g_[a].op == Op::sqrt;
  const bool steep = square_of_root
                         ? facts(g_[a].operands[0]).steep
                         : facts(a).steep || facts(b).steep || facts(c).steep || term.op == Op::asin ||
                               term.op == Op::acos || (is_root && !is_positive(g_, a, false));
  const Node own_rate = rate_of(node, term);
  if (own_rate != no_node) facts_[node] = {own_rate, std::min(growth_of(term), explosive), steep};
}

int ChainRule::growth_of(const Term& term) const {
  const int a = facts(term.operands[0]).growth;
  const int b = facts(term.operands[1]).growth;
  const int c = facts(term.operands[2]).growth;
  switch (term.op) {
    case Op::exp:
    case Op::expm1:
    case Op::exprel:
    case Op::sinh:
    case Op::cosh:
    case Op::pow: return explosive;
    case Op::sin:
    case Op::cos:
    case Op::tanh:
    case Op::atan:
    case Op::erf:
    case Op::erfc:
    case Op::table:
    case Op::gridded: return 0;
    case Op::log:
    case Op::log1p: return 1;
    case Op::multiply:
    case Op::fma: return std::max(a + b, c);
    case Op::divide: return b == explosive ? 0 : a;
    default: return std::max({a, b, c});
  }
}

Node ChainRule::weighted(Node of_a, Node a, Node of_b, Node b) {
  const Node first = s_.multiply(of_a, rate(a));
  return s_.add(first, s_.multiply(of_b, rate(b)));
}

// For a function that levels off where its argument is huge.
Node ChainRule::saturating(Node rate, Node argument) {
  return facts(argument).growth == explosive ? g_.saturated(rate, argument) : rate;
}

Node ChainRule::product_rule(Node a, Node b) {
  if (a == b) return g_[a].op == Op::sqrt ? rate(g_[a].operands[0]) : s_.multiply(g_.add(a, a), rate(a));
  // A factor that passes 0 at a finite rate outweighs any steepness of the other: x*sqrt(x) is flat at 0.
  const auto part = [&](Node held, Node moving) {
    const Node product = s_.multiply(held, rate(moving));
    if (!facts(moving).steep || g_.number_of(held).value_or(0) != 0) return product;
    Node outweighs = is_zero(held);
    if (facts(held).steep) outweighs = g_.combine(Op::both, outweighs, is_finite(g_, rate(held)));
    return s_.select(outweighs, no_node, product);
  };
  const Node first = part(b, a);
  return s_.add(first, part(a, b));
}

// For k p/(p + c), where p grows fast. Once p outweighs c, the plain rule subtracts two equal numbers, and
// gives 0 or noise for a slope that is merely small.
std::optional<Node> ChainRule::share_rule(Node a, Node b) {
  const Term above = g_[a];
  const Term below = g_[b];
  std::vector<std::array<Node, 2>> sums;
  if (below.op == Op::add)
    sums = {{below.operands[0], below.operands[1]}, {below.operands[1], below.operands[0]}};
  if (below.op == Op::fma) sums = {{g_.multiply(below.operands[0], below.operands[1]), below.operands[2]}};
  for (const auto [p, c] : sums) {
    const bool in_product = above.op == Op::multiply && (above.operands[0] == p || above.operands[1] == p);
    if (facts(p).growth < 2 || (a != p && !in_product)) continue;
    const Node inverse = g_.divide(g_.number(1), b);
    const Node share = g_.multiply(p, inverse);
    const Node rest = g_.multiply(c, inverse);
    const Node of_share = saturating(s_.multiply(inverse, weighted(rest, p, g_.negate(share), c)), b);
    if (a == p) return of_share;
    const Node k = above.operands[above.operands[0] == p ? 1 : 0];
    const Node first = s_.multiply(k, of_share);
    return s_.add(first, s_.multiply(share, rate(k)));
  }
  return std::nullopt;
}

Node ChainRule::quotient_rule(Node node, Node a, Node b) {
  if (const auto of_share = share_rule(a, b)) return *of_share;
  const Node one = g_.number(1);
  const Node inverse = g_.divide(one, b);
  Node of_b = s_.multiply(g_.negate(node), rate(b));
  // As in a product: x/(1 + sqrt(x)) has the slope 1 at 0.
  if (facts(b).steep && !facts(a).steep && g_.number_of(a).value_or(0) == 0)
    of_b = s_.select(is_zero(a), no_node, of_b);
  const Node plain = s_.multiply(inverse, s_.add(rate(a), of_b));
  if (facts(b).growth < explosive) return plain;
  // The numerator must not be on the point of overflowing too.
  const Node dwarfs = facts(a).growth < explosive ? b : g_.select(g_.huge(a), one, b);
  return g_.saturated(plain, dwarfs);
}

// `slope` is that of a root of `a`, and so infinite at 0. An argument that does not move, as max(x, 0) left
// of 0, moves no root.
Node ChainRule::root_rule(Node a, Node slope) {
  const Node plain = s_.multiply(slope, rate(a));
  if (plain == no_node || is_positive(g_, a, false)) return plain;
  return s_.select(is_zero(rate(a)), no_node, plain);
}

// Along a linear axis the second derivative is 0, and along a cubic one the fourth.
Node ChainRule::grid_rule(const Term& call) {
  const Nodes arguments = g_.arguments_of(call);
  const auto code = static_cast<int>(call.value);
  Node sum = no_node;
  for (int k = 0; k < std::ssize(arguments); ++k) {
    const int highest = call.array->gridded->axes[k].cubic ? 3 : 1;
    if (rate(arguments[k]) == no_node || dyn::order_along(k, code) == highest) continue;
    const Node slope = g_.call_grid(Op::gridded, *call.array, arguments, code + (1 << (2 * k)));
    sum = s_.add(sum, s_.multiply(slope, rate(arguments[k])));
  }
  return sum;
}

Node ChainRule::power_rule(Node node, Node a, Node b) {
  const Node zero = g_.number(0);
  const Node lowered = g_.multiply(b, g_.power(a, g_.subtract(b, g_.number(1))));
  const Node of_base =
      is_at_least_one(b) ? s_.multiply(lowered, rate(a)) : root_rule(a, g_.select(is_zero(b), zero, lowered));
  const Node grown = g_.multiply(node, g_.call(Op::log, a));
  const Node plain = s_.add(of_base, s_.multiply(g_.select(is_zero(node), zero, grown), rate(b)));
  if (facts(a).growth < explosive || is_at_least_one(b)) return plain;
  return g_.saturated(plain, g_.select(g_.compare(Op::less, b, zero), a, zero));
}

Node ChainRule::rate_of(Node node, const Term& term) {
  const auto [a, b, c] = term.operands;
  const Node da = rate(a);
  const Node db = rate(b);
  const auto plain = [&, a = a] { return s_.multiply(slope_of(g_, term.op, a, node), da); };
  switch (term.op) {
    case Op::parameter: return da;
    case Op::negate: return s_.negate(da);
    case Op::add: return s_.add(da, db);
    case Op::multiply: return product_rule(a, b);
    case Op::fma: return s_.add(product_rule(a, b), rate(c));
    case Op::divide: return quotient_rule(node, a, b);
    case Op::select: return s_.select(a, db, rate(c));
    case Op::rarely: {
      const Node first = s_.dense(db);
      return g_.rarely(a, first, s_.dense(rate(c)));
    }
    case Op::saturated: return da == no_node ? da : g_.saturated(da, b);
    case Op::abs: return s_.select(g_.compare(Op::less, a, g_.number(0)), s_.negate(da), da);
    case Op::sign:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::table_slope:
    case Op::entry:
    case Op::gap: return no_node;
    case Op::gridded: return grid_rule(term);
    case Op::pair: return da != no_node ? da : db;  // It only tells the call that one of the two moves.
    case Op::mod: {
      const Node turns = g_.call(Op::floor, g_.divide(a, b));
      return weighted(g_.number(1), a, g_.negate(turns), b);
    }
    case Op::min: return s_.select(g_.compare(Op::less, a, b), da, db);
    case Op::max: return s_.select(g_.compare(Op::less, b, a), da, db);
    case Op::atan2: {
      const Node first = g_.multiply(a, a);
      const Node squares = g_.add(first, g_.multiply(b, b));
      const Node of_a = g_.divide(b, squares);
      return weighted(of_a, a, g_.negate(g_.divide(a, squares)), b);
    }
    case Op::hypot: {
      const Node at_origin = is_zero(node);
      const Node of_a = g_.divide(a, node);
      return s_.select(at_origin, da != no_node ? da : db, weighted(of_a, a, g_.divide(b, node), b));
    }
    case Op::pow: return power_rule(node, a, b);
    case Op::sqrt:
      // A norm has a kink at the origin. Like hypot, it takes the side of its first moving component.
      if (const Nodes squared = components_of(g_, node); !squared.empty()) {
        const auto moving =
            std::find_if(squared.begin(), squared.end(), [&](Node x) { return rate(x) != no_node; });
        const Node at_origin = is_zero(node);
        return s_.select(at_origin, moving != squared.end() ? rate(*moving) : no_node, plain());
      }
      [[fallthrough]];
    case Op::cbrt: return root_rule(a, slope_of(g_, term.op, a, node));
    case Op::exp: {
      // exp(-1/x) at 0, and exp(-exp(x)) far to the right.
      const Term inner = g_[g_[a].op == Op::negate ? g_[a].operands[0] : a];
      const bool has_pole = inner.op == Op::divide && rate(inner.operands[1]) != no_node;
      return has_pole ? g_.saturated(plain(), a) : saturating(plain(), a);
    }
    case Op::tanh:
    case Op::atan:
    case Op::erf:
    case Op::erfc: return saturating(plain(), a);
    default: return plain();
  }
}

}  // namespace dynscan
