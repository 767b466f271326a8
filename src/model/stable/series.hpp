// Power series of a term that is a function of one of its own arguments, as 1 - exp(-(v + 40)/10) is of
// u = -(v + 40)/10.
#pragma once

#include "model/stable/algebra.hpp"

namespace dynscan {

// u^order (coefficients[0] + coefficients[1] u + ...). The first coefficient is not 0; a pole has a negative
// order.
struct Series {
  int order = 0;
  std::vector<double> coefficients;
};

// The terms that `node` might be a function of: the arguments of the functions in it, taken from the point at
// which each function has a simple value.
Nodes series_arguments(Graph& graph, Algebra& algebra, Node node);

// Around `argument` = 0. There is none if the node depends on anything else, or is not analytic there.
std::optional<Series> series_of(Graph& graph, Algebra& algebra, Node node, Node argument);

// The polynomial of these coefficients, by Horner's rule. Zeros cost nothing.
Node polynomial_in(Graph& graph, Node argument, std::span<const double> coefficients);

}  // namespace dynscan
