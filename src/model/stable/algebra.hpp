// Terms multiplied out or taken apart into factors, so that two spellings of one quantity can be recognised:
// 0.1*(25 - v) and 2.5 - v/10. Whatever is no sum, product or quotient stays whole, as an *atom*. So does a
// parameter, whose value must not matter: a scan gives the same bits whether it is fixed or scanned.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

// Nodes with their exponents, which may be negative.
using Monomial = std::map<Node, int>;
// Monomials of atoms, with their coefficients.
using Polynomial = std::map<Monomial, double>;

struct Product {
  double coefficient = 1;
  Monomial factors;  // which may be sums
};

// a + b, or 0 if no more is left than rounding can explain: 0.1*3 - 0.3 is meant to be 0.
double snapped_sum(double a, double b);
Monomial times(Monomial a, const Monomial& b, int power = 1);
Polynomial times(const Polynomial& a, const Polynomial& b);
Polynomial plus(Polynomial a, const Polynomial& b, double weight = 1);
// The number r with a = r b, if there is one.
std::optional<double> ratio(const Polynomial& a, const Polynomial& b);
// The highest power of each atom that divides all monomials.
Monomial common_factor(const Polynomial& sum);

class Algebra {
 public:
  explicit Algebra(Graph& graph) : graph_(graph) {}

  // Both keep a large term whole, so their cost does not grow with the system.
  const Polynomial& expanded(Node node, int depth = 0);
  const Product& factored(Node node, int depth = 0);

  // Back to nodes, with `image(atom)` for each atom.
  using Image = std::function<Node(Node)>;
  Node node_of(const Monomial& monomial, double coefficient, const Image& image);
  Node node_of(const Polynomial& sum, const Image& image);

 private:
  Polynomial expand(Node node, int depth);

  Graph& graph_;
  std::map<Node, Polynomial> expanded_;
  std::map<Node, Product> factored_;
};

}  // namespace dynscan
