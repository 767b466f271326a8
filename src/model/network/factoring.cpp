#include "model/network/factoring.hpp"

#include "model/chain_rule.hpp"

namespace dynscan {
namespace {

using Products = std::vector<Factors>;
using MaybeProducts = std::optional<Products>;

constexpr std::size_t most_products = 16;
// Parts that a term shares are visited again each time, so the search is cut off.
constexpr int most_factoring_steps = 4000;

bool has_pairs(const Products& products) {
  return std::any_of(products.begin(), products.end(), [](auto& each) { return each.pair != no_node; });
}

class Factoring {
 public:
  explicit Factoring(Gathering& network) : network_(network), g_(network.graph), s_(g_) {}

  MaybeProducts of(Node node) {
    const Sides sides = network_.sides(node);
    if (!sides.partner) return Products{{.own = node}};
    if (!sides.own && g_[node].op != Op::negate) return Products{{.partner = node}};
    const MaybeProducts found = --steps_left_ > 0 ? by_rule(node) : std::nullopt;
    const bool stays_whole = !sides.moves && (!found || (found->size() > 1 && has_pairs(*found)));
    return stays_whole ? Products{{.pair = node}} : found;
  }

 private:
  // The three parts that add up to an angle. Here no_node stands for 0.
  struct Angle {
    Node own = no_node;
    Node partner = no_node;
    Node common = no_node;
  };

  MaybeProducts by_rule(Node node) {
    const Term term = g_[node];
    const auto [a, b, c] = term.operands;
    switch (term.op) {
      case Op::negate: {
        MaybeProducts products = of(a);
        if (!products) return std::nullopt;
        for (Factors& each : *products) each.own = g_.negate(or_one(each.own));
        return products;
      }
      case Op::add: return sum(a, b);
      case Op::fma: return sum(g_.multiply(a, b), c);
      case Op::multiply: return product(a, b, Op::multiply);
      case Op::divide: return product(a, b, Op::divide);
      case Op::sin:
      case Op::cos: return of_angle(term.op, a);
      case Op::select:
        if (g_.number_of(b) && g_.number_of(c)) return std::nullopt;
        // A condition becomes a factor, unless it may be there to keep out an infinity.
        if (g_.number_of(c) == 0.0 && is_harmless(b)) return product(g_.as_real(a), b, Op::multiply);
        if (g_.number_of(b) == 0.0 && is_harmless(c))
          return product(g_.as_real(g_.invert(a)), c, Op::multiply);
        return std::nullopt;
      default: return std::nullopt;
    }
  }

  Node or_one(Node factor) { return factor == no_node ? g_.number(1) : factor; }

  // Whether a term is plainly finite.
  bool is_harmless(Node node) {
    const Nodes parts = g_.needed_by({node}, [&](Node part) { return (g_[part].depends & on_orbit) == 0; });
    return std::all_of(parts.begin(), parts.end(), [&](Node part) {
      const Term term = g_[part];
      const auto is_a_node = [&](Node index) {
        return index == no_node || index == network_.own_index() || network_.is_partner_index(index);
      };
      if (term.op == Op::partner) return is_harmless(network_.as_own(part));
      if (term.op == Op::entry) return is_a_node(term.operands[0]) && is_a_node(term.operands[1]);
      if (term.op == Op::divide) return (g_[term.operands[1]].depends & on_orbit) == 0;
      return term.op < Op::sqrt || term.op == Op::sin || term.op == Op::cos || (term.depends & on_orbit) == 0;
    });
  }

  // Products that differ only in the node's own factor become one.
  void add_to(Products& products, const Factors& more) {
    for (Factors& known : products) {
      if (known.pair != more.pair || known.partner != more.partner) continue;
      const Node first = or_one(known.own);
      known.own = g_.add(first, or_one(more.own));
      return;
    }
    products.push_back(more);
  }

  MaybeProducts sum(Node a, Node b) {
    MaybeProducts products = of(a);
    const MaybeProducts more = products ? of(b) : std::nullopt;
    if (!products || !more) return std::nullopt;
    for (const Factors& each : *more) add_to(*products, each);
    return products->size() <= most_products ? products : std::nullopt;
  }

  MaybeProducts product(Node a, Node b, Op op) {
    const MaybeProducts left = of(a);
    const MaybeProducts right = left ? of(b) : std::nullopt;
    if (!left || !right || left->size() * right->size() > most_products) return std::nullopt;
    // Multiplied out, the square of a small difference would be lost in rounding, and could be negative.
    const bool two_sums = left->size() > 1 && network_.sides(a).moves == network_.sides(b).moves;
    if (right->size() > 1 && (op == Op::divide || two_sums)) return std::nullopt;
    const auto joined = [&](Node x, Node y) {
      return y == no_node       ? x
             : op == Op::divide ? g_.divide(or_one(x), y)
             : x == no_node     ? y
                                : s_.multiply(x, y);
    };
    Products products;
    for (const Factors& x : *left) {
      for (const Factors& y : *right)
        add_to(products, {joined(x.own, y.own), joined(x.pair, y.pair), joined(x.partner, y.partner)});
    }
    return products;
  }

  // A minus is kept outside, so that x and -x share their sine and cosine.
  template <class F>
  std::optional<Angle> scaled(Node node, F&& scale) {
    std::optional<Angle> angle = split(node);
    if (!angle) return std::nullopt;
    for (Node* part : {&angle->own, &angle->partner, &angle->common}) {
      if (*part != no_node)
        *part = g_[*part].op == Op::negate ? g_.negate(scale(g_.negate(*part))) : scale(*part);
    }
    return angle;
  }

  std::optional<Angle> split(Node node) {
    const auto is_common = [&](Node part) {
      return !network_.sides(part).own && !network_.sides(part).partner;
    };
    const Sides sides = network_.sides(node);
    if (is_common(node)) return Angle{.common = node};
    if (!sides.is_mixed()) return sides.own ? Angle{.own = node} : Angle{.partner = node};
    if (--steps_left_ < 0) return std::nullopt;
    const Term term = g_[node];
    const Node a = term.operands[0];
    const Node b = term.operands[1];
    if (term.op == Op::negate) return scaled(a, [&](Node part) { return g_.negate(part); });
    if (term.op == Op::divide && is_common(b))
      return scaled(a, [&](Node part) { return g_.divide(part, b); });
    if (term.op == Op::multiply && is_common(a))
      return scaled(b, [&](Node part) { return g_.multiply(a, part); });
    if (term.op == Op::multiply && is_common(b))
      return scaled(a, [&](Node part) { return g_.multiply(part, b); });
    if (term.op != Op::add && term.op != Op::fma) return std::nullopt;
    const std::optional<Angle> x = split(term.op == Op::add ? a : g_.multiply(a, b));
    const std::optional<Angle> y = split(term.op == Op::add ? b : term.operands[2]);
    if (!x || !y) return std::nullopt;
    return Angle{s_.add(x->own, y->own), s_.add(x->partner, y->partner), s_.add(x->common, y->common)};
  }

  struct Turn {
    Node sine;
    Node cosine;
    bool backward;  // The sine has the other sign.
  };

  Turn turn_by(Node angle) {
    const bool backward = g_[angle].op == Op::negate;
    if (backward) angle = g_.negate(angle);
    return {g_.call(Op::sin, angle), g_.call(Op::cos, angle), backward};
  }

  MaybeProducts of_angle(Op op, Node argument) {
    const std::optional<Angle> angle = split(argument);
    if (!angle) return std::nullopt;
    const auto signed_by = [&](const Turn& turn, Node term) {
      return turn.backward ? g_.negate(term) : term;
    };
    const Turn own = turn_by(angle->own);
    Node sine = signed_by(own, own.sine);
    Node cosine = own.cosine;
    if (angle->common != no_node) {
      const Turn lag = turn_by(angle->common);
      const Node lag_sine = signed_by(lag, lag.sine);
      const std::array products{g_.multiply(sine, lag.cosine), g_.multiply(cosine, lag_sine),
                                g_.multiply(cosine, lag.cosine), g_.multiply(sine, lag_sine)};
      sine = g_.add(products[0], products[1]);
      cosine = g_.subtract(products[2], products[3]);
    }
    const Turn partner = turn_by(angle->partner);
    return Products{{signed_by(partner, op == Op::sin ? cosine : g_.negate(sine)), no_node, partner.sine},
                    {op == Op::sin ? sine : cosine, no_node, partner.cosine}};
  }

  Gathering& network_;
  Graph& g_;
  Sparse s_;
  int steps_left_ = most_factoring_steps;
};

}  // namespace

std::optional<std::vector<Factors>> factored_sum(Gathering& network, Node term) {
  MaybeProducts products = Factoring(network).of(term);
  if (!products || !has_pairs(*products)) return products;
  // Each pair must be visited anyway. A difference then costs next to nothing, and is more accurate as it is.
  for (const Node node : network.graph.needed_by({term})) {
    const Op op = network.graph[node].op;
    const Sides sides = network.sides(node);
    if (sides.is_mixed() && sides.moves && (op == Op::divide || op == Op::sin || op == Op::cos))
      return products;
  }
  return std::nullopt;
}

}  // namespace dynscan
