#include "model/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dynscan {

using Refusal = Scope::Extension::Refusal;

Node Vectors::scalar(Node node) const {
  if (!is_vector(node)) return node;
  throw Refusal{"a vector where a number is needed",
                fmt::format("a vector belongs inside div(...), as in div(D*grad(u)); one component of "
                            "grad(u) is u_{}",
                            first_coordinate_)};
}

const Vectors::Vector& Vectors::flux(Node node) const {
  if (is_vector(node)) return vectors_.at(node);
  throw Refusal{
      "the divergence of a number",
      fmt::format("div takes a vector, as in div(D*grad(u)) or div(u*vector({}))", rank_ == 1   ? "c"
                                                                                   : rank_ == 2 ? "a, b"
                                                                                                : "a, b, c")};
}

// A field has no other use for direction leaves.
Node Vectors::placeholder(Vector vector) {
  const Node node = g_.leaf(Op::direction, static_cast<int>(vectors_.size()));
  vectors_[node] = std::move(vector);
  return node;
}

Node Vectors::gradient(Node potential) {
  return placeholder({.parts = {{g_.as_real(scalar(potential)), g_.number(1)}}});
}

Node Vectors::from_components(const Nodes& components) {
  Vector vector;
  for (int i = 0; i < rank_; ++i) vector.rest[3 - rank_ + i] = g_.as_real(scalar(components[i]));
  return placeholder(vector);
}

// In one dimension, a number beside a vector is a vector's only component.
Vectors::Vector Vectors::as_vector(Node node) {
  if (is_vector(node)) return vectors_.at(node);
  if (g_.number_of(node) == 0.0) return {};
  if (rank_ == 1) return {.rest = {no_node, no_node, g_.as_real(node)}};
  throw Refusal{"a number beside a vector", "give it a direction, as in D*grad(u) - u*vector(a, b)"};
}

// Gradients of the same potential share one factor, so that a coefficient that is written piece by piece is
// averaged as a whole.
Node Vectors::combined(const Vector& a, const Vector& b, const Combination& combination) {
  const auto factor_in = [](const Vector& vector, Node potential) {
    const auto found = std::find_if(vector.parts.begin(), vector.parts.end(),
                                    [&](const Vector::Part& part) { return part.potential == potential; });
    return found == vector.parts.end() ? no_node : found->factor;
  };
  Vector result;
  for (const Vector* side : {&a, &b}) {
    for (const auto& [potential, factor] : side->parts) {
      if (factor_in(result, potential) != no_node) continue;
      result.parts.push_back({potential, combination(factor_in(a, potential), factor_in(b, potential))});
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (a.rest[axis] != no_node || b.rest[axis] != no_node)
      result.rest[axis] = combination(a.rest[axis], b.rest[axis]);
  }
  return placeholder(result);
}

Node Vectors::scaled(Node vector, const std::function<Node(Node)>& change) {
  return combined(vectors_.at(vector), {}, [&](Node own, Node) { return change(own); });
}

std::optional<Node> Vectors::operation(const std::string& word, const Nodes& operands) {
  if (std::ranges::none_of(operands, [&](Node node) { return is_vector(node); })) return std::nullopt;
  const Node a = operands[0];
  const Node b = operands.back();
  if (word == "negate") return scaled(a, [&](Node own) { return g_.negate(own); });
  if (word == "+" || word == "-") {
    const Vector first = as_vector(a);
    return combined(first, as_vector(b), [&](Node left, Node right) {
      if (right != no_node && word == "-") right = g_.negate(right);
      return left == no_node ? right : right == no_node ? left : g_.add(left, right);
    });
  }
  if (word == "?") {
    const Node condition = g_.as_condition(scalar(a));
    const Node zero = g_.number(0);
    const Vector first = as_vector(operands[1]);
    return combined(first, as_vector(b), [&](Node left, Node right) {
      return g_.select(condition, left == no_node ? zero : left, right == no_node ? zero : right);
    });
  }
  if (word == "*" && is_vector(a) != is_vector(b)) {
    const Node factor = g_.as_real(is_vector(a) ? b : a);
    return scaled(is_vector(a) ? a : b,
                  [&](Node own) { return g_.number_of(own) == 1.0 ? factor : g_.multiply(factor, own); });
  }
  if (word == "/" && !is_vector(b)) return scaled(a, [&](Node own) { return g_.divide(own, g_.as_real(b)); });
  throw Refusal{
      word == "*" ? "a product of two vectors" : fmt::format("'{}' on a vector", word),
      fmt::format("vectors can be added, and multiplied or divided by numbers. Write other terms with "
                  "components, as in u_{0}*v_{0}",
                  first_coordinate_)};
}

}  // namespace dynscan
