#include "model/slopes.hpp"

#include <cmath>
#include <numbers>

#include "model/stable/series.hpp"

namespace dynscan {
namespace {

// (exp(a) - exprel(a))/a, and near 0 its series, whose coefficients are (k + 1)/(k + 2)!.
Node exprel_slope(Graph& g, Node a, Node value) {
  std::array<double, 12> series{};
  for (std::size_t k = 0; k < series.size(); ++k)
    series[k] = static_cast<double>(k + 1) / std::tgamma(static_cast<double>(k + 3));
  const Node near = g.near_zero(a);
  const Node written = g.divide(g.subtract(g.call(Op::exp, a), value), a);
  return g.rarely(near, polynomial_in(g, a, series), written);
}

// Left of 1/2 it is reflected, by psi(a) = psi(1 - a) - pi/tan(pi a). Then psi(x) = psi(x + 1) - 1/x moves
// the argument to where Stirling's series is exact to rounding.
Node digamma(Graph& g, Node a) {
  constexpr int moves = 10;
  constexpr std::array<double, 8> stirling{0,         -1.0 / 12,  1.0 / 120,     -1.0 / 252,
                                           1.0 / 240, -1.0 / 132, 691.0 / 32760, -1.0 / 12};
  const Node one = g.number(1);
  const Node pi = g.number(std::numbers::pi);
  const Node reflected = g.compare(Op::less, a, g.number(0.5));
  const Node x = g.select(reflected, g.subtract(one, a), a);
  const Node far = g.add(x, g.number(moves));
  const Node inverse = g.divide(one, far);
  Node sum = polynomial_in(g, g.multiply(inverse, inverse), stirling);
  sum = g.subtract(sum, g.multiply(g.number(0.5), inverse));
  for (int k = moves - 1; k >= 0; --k) sum = g.subtract(sum, g.divide(one, g.add(x, g.number(k))));
  sum = g.add(sum, g.call(Op::log, far));
  return g.rarely(reflected, g.subtract(sum, g.divide(pi, g.call(Op::tan, g.multiply(pi, a)))), sum);
}

}  // namespace

Node slope_of(Graph& g, Op op, Node a, Node value) {
  const Node one = g.number(1);
  const auto inverse = [&](Node x) { return g.divide(one, x); };
  const auto times = [&](double factor, Node x) { return g.multiply(g.number(factor), x); };
  const auto square = [&](Node x) { return g.multiply(x, x); };
  switch (op) {
    case Op::sqrt: return g.divide(g.number(0.5), value);
    case Op::cbrt: return inverse(times(3, square(value)));
    case Op::exp: return value;
    case Op::log: return inverse(a);
    case Op::log2: return inverse(times(std::numbers::ln2, a));
    case Op::log10: return inverse(times(std::numbers::ln10, a));
    case Op::sin: return g.call(Op::cos, a);
    case Op::cos: return g.negate(g.call(Op::sin, a));
    case Op::tan: return g.add(one, square(value));
    case Op::asin: return inverse(g.call(Op::sqrt, g.subtract(one, square(a))));
    case Op::acos: return g.negate(slope_of(g, Op::asin, a, no_node));
    case Op::atan: return inverse(g.add(one, square(a)));
    case Op::sinh: return g.call(Op::cosh, a);
    case Op::cosh: return g.call(Op::sinh, a);
    case Op::expm1: return g.call(Op::exp, a);
    case Op::log1p: return inverse(g.add(one, a));
    case Op::exprel: return exprel_slope(g, a, value);
    case Op::erf: return times(2 * std::numbers::inv_sqrtpi, g.call(Op::exp, g.negate(square(a))));
    case Op::erfc: return g.negate(slope_of(g, Op::erf, a, no_node));
    case Op::lgamma: return digamma(g, a);
    case Op::table: return g.look_up(Op::table_slope, *g[value].array, a);
    case Op::table_slope:
    case Op::entry: return g.number(0);
    // Not 1 - tanh^2, which rounds to zero where the slope is merely small.
    default: return inverse(square(g.call(Op::cosh, a)));
  }
}

}  // namespace dynscan
