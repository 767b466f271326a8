#include "model/stable/overflow.hpp"

#include <algorithm>
#include <set>

#include "model/chain_rule.hpp"

namespace dynscan {
namespace {

// Sums of exponentials, divided by the largest of them without computing any that could overflow.
class Rescaling {
 public:
  Rescaling(Graph& graph, Algebra& algebra, const Algebra::Image& image)
      : g_(graph), s_(graph), algebra_(algebra), image_(image) {}

  bool has_exponentials(const Polynomial& sum) const {
    return std::any_of(sum.begin(), sum.end(), [&](const auto& part) {
      return std::any_of(part.first.begin(), part.first.end(), [&](const auto& factor) {
        return is_exponential(factor.first) && (g_[factor.first].depends & on_orbit) != 0;
      });
    });
  }

  // The exponent to take out of a sum and of `numerator`, if it has one. Where the numerator has only one,
  // that is the shortest way: a Hill function becomes 1/(1 + exp(h log k - h log x)). Else it is the sum's
  // largest.
  Node shift_for(const Polynomial& sum, const Polynomial& numerator) {
    std::set<Node> above;
    for (const auto& part : numerator) above.insert(exponent_of(part.first));
    if (above.size() == 1) return *above.begin();
    Node largest = no_node;
    for (const auto& part : sum) {
      const Node exponent = s_.dense(exponent_of(part.first));
      largest = largest == no_node ? exponent : g_.call(Op::max, largest, exponent);
    }
    return largest;
  }

  // The sum over exp(shift).
  Node shifted(const Polynomial& sum, Node shift) {
    Node total = no_node;
    for (const auto& [monomial, coefficient] : sum) {
      Monomial mantissas = monomial;
      std::erase_if(mantissas, [&](const auto& factor) {
        return g_[factor.first].op == Op::exp || g_[factor.first].op == Op::pow;
      });
      Node part = algebra_.node_of(mantissas, coefficient, [&](Node atom) { return mantissa_of(atom); });
      const Node exponent = exponent_of(monomial);
      if (exponent != shift) part = s_.multiply(part, g_.call(Op::exp, s_.add(exponent, s_.negate(shift))));
      total = s_.add(total, part);
    }
    return s_.dense(total);
  }

  // Overflow, or if the sum has no constant term, underflow.
  Node leaves_the_range(const Polynomial& sum, Node value) {
    const Node large = g_.huge(value);
    return sum.contains({}) ? large : g_.combine(Op::either, large, g_.huge(g_.divide(g_.number(1), value)));
  }

 private:
  bool is_exponential(Node atom) const {
    const Op op = g_[atom].op;
    return op == Op::exp || op == Op::pow || op == Op::cosh || op == Op::sinh;
  }

  // cosh(u) and sinh(u) are their mantissas times exp|u|.
  Node mantissa_of(Node atom) {
    const Term term = g_[atom];
    if (!is_exponential(atom)) return image_(atom);
    const Node one = g_.number(1);
    const Node argument = image_(term.operands[0]);
    const Node size = g_.call(Op::abs, argument);
    const Node twice = g_.add(one, g_.call(Op::exp, g_.multiply(g_.number(-2), size)));
    const Node of_cosh = g_.multiply(g_.number(0.5), twice);
    return term.op == Op::cosh ? of_cosh : g_.multiply(of_cosh, g_.call(Op::tanh, argument));
  }

  // no_node if it has no exponentials.
  Node exponent_of(const Monomial& monomial) {
    Node sum = no_node;
    for (const auto& [atom, power] : monomial) {
      const Term term = g_[atom];
      if (!is_exponential(atom)) continue;
      Node exponent = image_(term.operands[0]);
      if (term.op != Op::exp) exponent = g_.call(term.op == Op::pow ? Op::log : Op::abs, exponent);
      if (term.op == Op::pow) exponent = g_.multiply(image_(term.operands[1]), exponent);
      sum = s_.add(sum, s_.multiply(g_.number(power), exponent));
    }
    return sum;
  }

  Graph& g_;
  Sparse s_;
  Algebra& algebra_;
  const Algebra::Image& image_;
};

// 1/(1 + k/x) is x/(x + k).
std::optional<StableForm> without_inner_poles(Graph& g, Algebra& algebra, const Term& quotient,
                                              const Algebra::Image& image) {
  const Polynomial& below = algebra.expanded(quotient.operands[1]);
  Monomial poles = common_factor(below);
  // Orbits start at x = 0, but they do not meet the zero of a sum exactly.
  std::erase_if(poles, [&](const auto& factor) {
    const Term& atom = g[factor.first];
    return factor.second > 0 || (atom.depends & on_state) == 0 || atom.op == Op::add || atom.op == Op::fma;
  });
  if (poles.empty() || below.size() < 2) return std::nullopt;
  const Polynomial clearing{{times({}, poles, -1), 1.0}};
  const Node needed = g.huge(image(quotient.operands[1]));
  const Node above = algebra.node_of(times(algebra.expanded(quotient.operands[0]), clearing), image);
  return StableForm{needed, g.divide(above, algebra.node_of(times(below, clearing), image))};
}

}  // namespace

std::optional<StableForm> form_without_overflow(Graph& graph, Algebra& algebra, Node node,
                                                const Algebra::Image& image) {
  const Term term = graph[node];
  const bool is_quotient = term.op == Op::divide;
  const Node large = term.operands[is_quotient ? 1 : 0];
  if ((graph[large].depends & on_orbit) == 0) return std::nullopt;
  Polynomial sum = algebra.expanded(large);
  if (term.op == Op::log1p) sum = plus(sum, {{Monomial{}, 1.0}});
  Rescaling rescaling(graph, algebra, image);
  // A moderate numerator over infinity is 0, as it should be.
  if (!rescaling.has_exponentials(sum) || !rescaling.has_exponentials(algebra.expanded(term.operands[0])))
    return is_quotient ? without_inner_poles(graph, algebra, term, image) : std::nullopt;

  const Node needed = rescaling.leaves_the_range(sum, image(large));
  const Node shift =
      rescaling.shift_for(sum, is_quotient ? algebra.expanded(term.operands[0]) : Polynomial{});
  const Node rest = rescaling.shifted(sum, shift);
  const Node value = is_quotient
                         ? graph.divide(rescaling.shifted(algebra.expanded(term.operands[0]), shift), rest)
                         : graph.add(shift, graph.call(Op::log, rest));
  // A power of a negative number has no logarithm, and keeps its written form.
  const Node first = image(term.operands[0]);
  const Node written = graph.with_operands(node, {first, is_quotient ? image(large) : no_node, no_node});
  return StableForm{needed, graph.select(graph.compare(Op::equal, value, value), value, written)};
}

}  // namespace dynscan
