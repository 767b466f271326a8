#include "model/stable/series.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace dynscan {
namespace {

// Cancelling leading terms uses up some of these; about 16 must be left.
constexpr int series_terms = 28;
// A larger term is not searched, which keeps the whole search linear in the size of the system.
constexpr int most_series_nodes = 64;

using MaybeSeries = std::optional<Series>;

int end_of(const Series& a) { return a.order + static_cast<int>(a.coefficients.size()); }

double coefficient_of(const Series& a, int power) {
  return power < a.order || power >= end_of(a) ? 0
                                               : a.coefficients[static_cast<std::size_t>(power - a.order)];
}

// With `at(power)` for the powers from `order` to before `end`.
template <class F>
Series tabulated(int order, int end, F at) {
  Series result{order, {}};
  for (int power = order; power < end; ++power) {
    const double value = at(power);
    if (value == 0 && result.coefficients.empty()) {
      ++result.order;
    } else {
      result.coefficients.push_back(value);
    }
  }
  return result;
}

Series line(double offset, double slope = 0) {
  return tabulated(0, series_terms, [&](int power) { return power == 0 ? offset : power == 1 ? slope : 0; });
}

Series operator+(const Series& a, const Series& b) {
  return tabulated(std::min(a.order, b.order), std::min(end_of(a), end_of(b)), [&](int power) {
    return snapped_sum(coefficient_of(a, power), coefficient_of(b, power));
  });
}

Series operator*(const Series& a, const Series& b) {
  return tabulated(a.order + b.order, std::min(end_of(a) + b.order, end_of(b) + a.order), [&](int power) {
    double sum = 0;
    for (int k = a.order; k <= power - b.order; ++k)
      sum = snapped_sum(sum, coefficient_of(a, k) * coefficient_of(b, power - k));
    return sum;
  });
}

MaybeSeries quotient(const MaybeSeries& a, const MaybeSeries& b) {
  if (!a || !b || b->coefficients.empty()) return std::nullopt;
  Series result{a->order - b->order, {}};
  for (std::size_t k = 0; k < std::min(a->coefficients.size(), b->coefficients.size()); ++k) {
    double rest = a->coefficients[k];
    for (std::size_t j = 0; j < k; ++j)
      rest = snapped_sum(rest, -result.coefficients[j] * b->coefficients[k - j]);
    result.coefficients.push_back(rest / b->coefficients[0]);
  }
  return result;
}

// f(a), where `derivative(k, x)` is the k-th derivative of f at x.
template <class F>
MaybeSeries composed(const Series& a, F derivative) {
  if (a.order < 0) return std::nullopt;
  const double centre = coefficient_of(a, 0);
  const Series rest = a + line(-centre);
  Series sum = line(0);
  for (int k = series_terms - 1; k >= 0; --k) {
    const double coefficient = derivative(k, centre) / std::tgamma(k + 1);
    if (!std::isfinite(coefficient)) return std::nullopt;
    sum = sum * rest + line(coefficient);
  }
  return sum;
}

// The k-th derivative of x^p.
double power_derivative(double p, int k, double x) {
  double factor = 1;
  for (int j = 0; j < k; ++j) factor *= p - j;
  return x > 0 ? factor * std::pow(x, p - k) : NAN;
}

MaybeSeries raised(const Series& a, double p) {
  return composed(a, [&](int k, double x) { return power_derivative(p, k, x); });
}

// A function whose series at 0 has `weight(n)` at the power 2n + 1, and no even powers.
template <class F>
MaybeSeries odd_function(const Series& a, F weight) {
  if (a.order < 1) return std::nullopt;
  return composed(a, [&](int k, double) { return k % 2 == 0 ? 0 : weight(k / 2) * std::tgamma(k + 1); });
}

MaybeSeries applied(Op op, const Series& a) {
  const auto alternating = [](int n) { return n % 2 == 0 ? 1.0 : -1.0; };
  const auto scaled = [](const MaybeSeries& f, double factor, double offset = 0) {
    return f ? MaybeSeries(*f * line(factor) + line(offset)) : std::nullopt;
  };
  switch (op) {
    case Op::exp: return composed(a, [](int, double x) { return std::exp(x); });
    case Op::expm1: return scaled(applied(Op::exp, a), 1, -1);
    case Op::exprel: return quotient(applied(Op::expm1, a), a);
    case Op::log:
      return composed(a,
                      [](int k, double x) { return k == 0 ? std::log(x) : power_derivative(-1, k - 1, x); });
    case Op::log1p: return applied(Op::log, a + line(1));
    case Op::log2: return scaled(applied(Op::log, a), 1 / std::numbers::ln2);
    case Op::log10: return scaled(applied(Op::log, a), 1 / std::numbers::ln10);
    case Op::sqrt: return raised(a, 0.5);
    case Op::cbrt: return raised(a, 1.0 / 3);
    case Op::sin:
    case Op::cos:
      return composed(a, [&](int k, double x) {
        const int turns = op == Op::cos ? k + 1 : k;
        return alternating(turns / 2) * (turns % 2 == 0 ? std::sin(x) : std::cos(x));
      });
    case Op::sinh:
    case Op::cosh:
      return composed(
          a, [&](int k, double x) { return (k % 2 == 0) == (op == Op::sinh) ? std::sinh(x) : std::cosh(x); });
    case Op::tan: return quotient(applied(Op::sin, a), applied(Op::cos, a));
    case Op::tanh: return quotient(applied(Op::sinh, a), applied(Op::cosh, a));
    case Op::atan: return odd_function(a, [&](int n) { return alternating(n) / (2 * n + 1); });
    case Op::asin:
      return odd_function(
          a, [](int n) { return std::abs(power_derivative(-0.5, n, 1)) / std::tgamma(n + 1) / (2 * n + 1); });
    case Op::erf:
      return odd_function(a, [&](int n) {
        return 2 * std::numbers::inv_sqrtpi * alternating(n) / std::tgamma(n + 1) / (2 * n + 1);
      });
    default: return std::nullopt;
  }
}

// a^b is exp(b log a).
Node exponent_of(Graph& graph, const Term& power) {
  const Node logarithm = graph.call(Op::log, power.operands[0]);
  return graph.multiply(power.operands[1], logarithm);
}

class Expansion {
 public:
  Expansion(Graph& graph, Algebra& algebra, Node argument)
      : graph_(graph), algebra_(algebra), argument_(algebra.expanded(argument)) {}

  MaybeSeries of(Node node) {
    if (--budget_ < 0) return std::nullopt;
    const Term term = graph_[node];
    if (term.op == Op::number) return line(term.value);
    if (MaybeSeries simple = as_line(algebra_.expanded(node))) return simple;
    if (term.op == Op::divide) {
      // a/h, where the argument is h/a.
      const Polynomial product = times(algebra_.expanded(term.operands[0]), argument_);
      if (const auto factor = ratio(product, algebra_.expanded(term.operands[1])))
        return quotient(line(*factor), line(0, 1));
    }
    if (term.op == Op::pow && !graph_.number_of(term.operands[1])) {
      const MaybeSeries exponent = of(exponent_of(graph_, term));
      return exponent ? applied(Op::exp, *exponent) : std::nullopt;
    }
    std::vector<Series> operands;
    for (const Node operand : term.operands) {
      if (operand == no_node) break;
      MaybeSeries series = term.op == Op::parameter ? std::nullopt : of(operand);
      if (!series) return std::nullopt;
      operands.push_back(std::move(*series));
    }
    switch (term.op) {
      case Op::negate: return operands[0] * line(-1);
      case Op::add: return operands[0] + operands[1];
      case Op::multiply: return operands[0] * operands[1];
      case Op::fma: return operands[0] * operands[1] + operands[2];
      case Op::divide: return quotient(operands[0], operands[1]);
      case Op::pow: return raised(operands[0], coefficient_of(operands[1], 0));
      default: return operands.size() == 1 ? applied(term.op, operands[0]) : std::nullopt;
    }
  }

 private:
  // If `sum` is a multiple of the argument, plus a number.
  MaybeSeries as_line(Polynomial sum) const {
    Polynomial varying = argument_;
    const double offset = std::exchange(sum[{}], 0);
    const double own_offset = std::exchange(varying[{}], 0);
    sum.erase(Monomial{});
    varying.erase(Monomial{});
    const std::optional<double> slope = ratio(sum, varying);
    return slope ? MaybeSeries(line(snapped_sum(offset, -*slope * own_offset), *slope)) : std::nullopt;
  }

  Graph& graph_;
  Algebra& algebra_;
  Polynomial argument_;
  int budget_ = most_series_nodes;
};

}  // namespace

Nodes series_arguments(Graph& graph, Algebra& algebra, Node node) {
  Nodes arguments;
  Nodes reached{node};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached.size() > most_series_nodes) return {};
    const Term term = graph[reached[next]];
    if (term.op == Op::parameter || term.op == Op::select || term.op == Op::rarely) continue;
    for (const Node operand : term.operands) {
      if (operand != no_node && std::find(reached.begin(), reached.end(), operand) == reached.end())
        reached.push_back(operand);
    }
    if (term.op < Op::sqrt) continue;
    const bool around_one = term.op == Op::log || term.op == Op::log2 || term.op == Op::log10 ||
                            term.op == Op::sqrt || term.op == Op::cbrt || term.op == Op::pow;
    if (term.op == Op::pow && !graph.number_of(term.operands[1])) {
      arguments.push_back(exponent_of(graph, term));
    } else if (around_one) {
      const Polynomial offset = plus(algebra.expanded(term.operands[0]), {{Monomial{}, -1.0}});
      arguments.push_back(algebra.node_of(offset, [](Node same) { return same; }));
    } else {
      arguments.push_back(term.operands[0]);
    }
  }
  return arguments;
}

std::optional<Series> series_of(Graph& graph, Algebra& algebra, Node node, Node argument) {
  constexpr std::size_t least_terms = 16;
  MaybeSeries series = Expansion(graph, algebra, argument).of(node);
  const bool usable = series && series->coefficients.size() >= least_terms &&
                      std::all_of(series->coefficients.begin(), series->coefficients.end(),
                                  [](double coefficient) { return std::isfinite(coefficient); });
  return usable ? series : std::nullopt;
}

Node polynomial_in(Graph& graph, Node argument, std::span<const double> coefficients) {
  Node sum = no_node;
  int gap = 0;  // the powers that `sum` still has to be raised by
  const auto raised_sum = [&] {
    const Node power = graph.power(argument, graph.number(gap));
    return gap == 0 ? sum : graph.multiply(sum, power);
  };
  for (auto coefficient = coefficients.rbegin(); coefficient != coefficients.rend(); ++coefficient) {
    ++gap;
    if (*coefficient == 0) continue;
    const Node number = graph.number(*coefficient);
    sum = sum == no_node ? number : graph.add(raised_sum(), number);
    gap = 0;
  }
  return sum == no_node ? graph.number(0) : raised_sum();
}

}  // namespace dynscan
