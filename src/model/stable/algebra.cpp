#include "model/stable/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {
namespace {

constexpr int deepest_algebra = 32;
constexpr std::size_t most_parts = 16;
constexpr int highest_power = 64;

Polynomial atom(Node node, int power = 1) { return {{Monomial{{node, power}}, 1.0}}; }

bool is_modest(const Monomial& monomial, double coefficient) {
  return std::isnormal(coefficient) && monomial.size() <= most_parts &&
         std::all_of(monomial.begin(), monomial.end(),
                     [](const auto& factor) { return std::abs(factor.second) <= highest_power; });
}

}  // namespace

double snapped_sum(double a, double b) { return std::abs(a + b) <= 0x1p-48 * std::abs(a) ? 0 : a + b; }

Monomial times(Monomial a, const Monomial& b, int power) {
  for (const auto& [node, exponent] : b) {
    if ((a[node] += power * exponent) == 0) a.erase(node);
  }
  return a;
}

Polynomial plus(Polynomial a, const Polynomial& b, double weight) {
  for (const auto& [monomial, coefficient] : b) {
    double& sum = a[monomial];
    sum = snapped_sum(sum, weight * coefficient);
    if (sum == 0) a.erase(monomial);
  }
  return a;
}

Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, x] : a) {
    for (const auto& [right, y] : b) product = plus(std::move(product), {{times(left, right), x * y}});
  }
  return product;
}

std::optional<double> ratio(const Polynomial& a, const Polynomial& b) {
  if (b.empty() || a.size() != b.size()) return std::nullopt;
  const double first = a.begin()->second / b.begin()->second;
  return plus(a, b, -first).empty() ? std::optional(first) : std::nullopt;
}

Monomial common_factor(const Polynomial& sum) {
  Monomial common;
  for (const auto& entry : sum) common.insert(entry.first.begin(), entry.first.end());
  for (auto& [node, least] : common) {
    for (const auto& entry : sum)
      least = std::min(least, entry.first.contains(node) ? entry.first.at(node) : 0);
  }
  std::erase_if(common, [](const auto& factor) { return factor.second == 0; });
  return common;
}

const Polynomial& Algebra::expanded(Node node, int depth) {
  if (const auto known = expanded_.find(node); known != expanded_.end()) return known->second;
  const Polynomial sum = depth < deepest_algebra ? expand(node, depth + 1) : atom(node);
  const bool modest = sum.size() <= most_parts && std::all_of(sum.begin(), sum.end(), [](const auto& part) {
                        return is_modest(part.first, part.second);
                      });
  return expanded_[node] = modest ? sum : atom(node);
}

Polynomial Algebra::expand(Node node, int depth) {
  const Term term = graph_[node];
  const auto operand = [&](std::size_t i) -> const Polynomial& { return expanded(term.operands[i], depth); };
  switch (term.op) {
    case Op::number: return plus({}, {{Monomial{}, term.value}});
    case Op::negate: return plus({}, operand(0), -1);
    case Op::add: return plus(operand(0), operand(1));
    case Op::multiply: return times(operand(0), operand(1));
    case Op::fma: return plus(times(operand(0), operand(1)), operand(2));
    case Op::divide: {
      const Polynomial& divisor = operand(1);
      if (divisor.size() != 1) return times(operand(0), atom(term.operands[1], -1));
      return times(operand(0),
                   Polynomial{{times({}, divisor.begin()->first, -1), 1 / divisor.begin()->second}});
    }
    case Op::pow: {
      // (k/x)^n is 1/(x/k)^n, which shows its pole.
      const Term base = graph_[term.operands[0]];
      if (base.op != Op::divide || (graph_[base.operands[0]].depends & on_state) != 0 ||
          (base.depends & on_state) == 0) {
        return atom(node);
      }
      return atom(graph_.power(graph_.divide(base.operands[1], base.operands[0]), term.operands[1]), -1);
    }
    default: return atom(node);
  }
}

const Product& Algebra::factored(Node node, int depth) {
  if (const auto known = factored_.find(node); known != factored_.end()) return known->second;
  const Term term = graph_[node];
  const Product whole{1, {{node, 1}}};
  Product product = whole;
  if (term.op == Op::number) {
    product = {term.value, {}};
  } else if (depth < deepest_algebra &&
             (term.op == Op::negate || term.op == Op::multiply || term.op == Op::divide)) {
    const Product& a = factored(term.operands[0], depth + 1);
    const Product b = term.op == Op::negate ? Product{-1, {}} : factored(term.operands[1], depth + 1);
    const int power = term.op == Op::divide ? -1 : 1;
    product = {a.coefficient * std::pow(b.coefficient, power), times(a.factors, b.factors, power)};
  }
  return factored_[node] = is_modest(product.factors, product.coefficient) ? product : whole;
}

Node Algebra::node_of(const Monomial& monomial, double coefficient, const Image& image) {
  Node above = coefficient == 1 ? no_node : graph_.number(coefficient);
  Node below = no_node;
  for (const auto& [node, exponent] : monomial) {
    const Node base = image(node);
    const Node power = graph_.power(base, graph_.number(std::abs(exponent)));
    Node& side = exponent > 0 ? above : below;
    side = side == no_node ? power : graph_.multiply(side, power);
  }
  if (above == no_node) above = graph_.number(1);
  return below == no_node ? above : graph_.divide(above, below);
}

Node Algebra::node_of(const Polynomial& sum, const Image& image) {
  Node total = no_node;
  for (const auto& [monomial, coefficient] : sum) {
    const Node part = node_of(monomial, coefficient, image);
    total = total == no_node ? part : graph_.add(total, part);
  }
  return total == no_node ? graph_.number(0) : total;
}

}  // namespace dynscan
