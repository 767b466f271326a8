#include "model/elements/element_terms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/chain_rule.hpp"
#include "model/stable/stabiliser.hpp"

namespace dynscan {
namespace {

using Refusal = Scope::Extension::Refusal;

constexpr std::size_t most_means = 32;
constexpr std::size_t most_divergences = 256;

[[noreturn]] void refuse_order() {
  throw Refusal{"a derivative beyond the second",
                "finite elements take equations of second order. For a steady state, give a second variable "
                "an equation such as w: laplace(u) - w; otherwise remove `elements`"};
}

}  // namespace

ElementTerms::ElementTerms(Field& of, Graph& in, std::size_t variables, const Names& coordinates)
    : PointTerms(of, in, variables, static_cast<int>(coordinates.size())),
      coordinates_(coordinates),
      vectors_(in, layout.space, coordinates[0]) {
  declare_leaves();
}

Names ElementTerms::known_names(bool functions) const {
  return functions ? Names{"laplace", "mean", "div", "grad", "vector"} : coordinates_;
}

std::optional<Node> ElementTerms::name(const std::string& word, const Lookup& lookup) {
  if (const auto axis = index_of(coordinates_, word)) return leaf(layout.position(static_cast<int>(*axis)));
  const std::size_t bar = word.rfind('_');
  if (bar == std::string::npos || bar + 1 == word.size()) return std::nullopt;
  std::vector<int> axes;
  for (const char letter : word.substr(bar + 1)) {
    const auto axis = index_of(coordinates_, {&letter, 1});
    if (!axis) return std::nullopt;
    axes.push_back(static_cast<int>(*axis));
  }
  const std::optional<Node> term = lookup(word.substr(0, bar));
  return term ? std::optional(partial(graph.as_real(vectors_.scalar(*term)), axes)) : std::nullopt;
}

std::optional<Node> ElementTerms::call(const std::string& word, const Nodes& operands) {
  if (word == "if") return std::nullopt;  // It comes back as an operation.
  for (const Node operand : word == "div" ? Nodes{} : operands) vectors_.scalar(operand);
  if (word == "[") throw Refusal{"a neighbour", "the nodes of finite elements have none; use derivatives"};
  if (!index_of(known_names(true), word)) return std::nullopt;
  const std::size_t arity = word == "vector" ? coordinates_.size() : 1;
  if (operands.size() != arity)
    throw Refusal{fmt::format("'{}' is given {}", word, counted(operands.size(), "argument")),
                  fmt::format("it takes {}", arity)};
  if (word == "div") return divergence({components(vectors_.flux(operands[0])), true});
  if (word == "grad") return vectors_.gradient(operands[0]);
  if (word == "vector") return vectors_.from_components(operands);
  const Node term = graph.as_real(operands[0]);
  if (word == "mean") return mean(term);
  // Where the term has no coordinate of its own, a mirror leaves it no outward derivative, and so no flux.
  const bool has_position = std::ranges::any_of(leaves_of(field, graph, {term}), [&](std::size_t index) {
    return field.leaves[index].kind == dyn::leaf_coordinate;
  });
  Nodes flux;
  for (int axis = 0; axis < layout.space; ++axis) flux.push_back(slope_of(term, axis));
  return divergence({flux, !has_position});
}

// An equation's parts are given their stable forms once it is taken apart.
Node ElementTerms::finish(Node term, Stabiliser& stabiliser) {
  for (Node& averaged : field.mean_terms) averaged = stabiliser.stabilised(averaged);
  if (closed_) refuse_second_derivatives(term);
  return has_divergence({vectors_.scalar(term)}) ? term : stabiliser.stabilised(term);
}

void ElementTerms::refuse_second_derivatives(Node term) const {
  if (!has_divergence({term})) return;
  throw Refusal{
      "a second derivative, or a div",
      "with finite elements, only the equations can have them; other terms may use the variables and "
      "their first derivatives"};
}

bool ElementTerms::has_divergence(const Nodes& terms) const {
  return std::ranges::any_of(graph.needed_by(terms), [&](Node node) { return divergences_.contains(node); });
}

Node ElementTerms::slope_of(Node term, int axis) const {
  if (uses_gradients({term})) refuse_order();
  if (jumps(term))
    throw Refusal{
        "the gradient of a term that jumps",
        "put the jump in a gradient's factor, as in div(if(x < 1, a, b)*grad(u)), or write a kink with "
        "abs, min or max"};
  return derivative(term, axis);
}

Node ElementTerms::divergence(const Divergence& wanted) {
  if (has_divergence(wanted.flux)) refuse_order();
  Sparse s(graph);
  // That of a smooth term without gradients needs no integration by parts, unless a mirror is to stop it.
  const bool is_smooth = std::ranges::none_of(wanted.flux, [&](Node part) { return jumps(part); });
  if (!wanted.stops_at_mirror && is_smooth && !uses_gradients(wanted.flux)) {
    Node sum = no_node;
    for (int axis = 0; axis < layout.space; ++axis)
      sum = s.add(sum, s.sparse(derivative(wanted.flux[axis], axis)));
    return s.dense(sum);
  }
  for (const auto& [node, known] : divergences_) {
    if (known == wanted) return node;
  }
  if (divergences_.size() == most_divergences)
    throw Refusal{"too many second derivatives", fmt::format("a system may have {}", most_divergences)};
  const int index = static_cast<int>(field.leaves.size());
  field.leaves.push_back({dyn::leaf_value, index});
  divergences_[leaf(index)] = wanted;
  return leaf(index);
}

Node ElementTerms::partial(Node term, const std::vector<int>& axes) {
  // Derivatives of a term of position alone can be of any order.
  if (axes.size() > 2) return partial(slope_of(term, axes.back()), {axes.begin(), axes.end() - 1});
  Nodes flux(coordinates_.size(), graph.number(0));
  if (axes.size() == 1) {
    flux[axes[0]] = term;
  } else if (axes[0] == axes[1]) {
    flux[axes[0]] = slope_of(term, axes[0]);
  } else {
    for (const int i : {0, 1}) flux[axes[i]] = graph.multiply(graph.number(0.5), slope_of(term, axes[1 - i]));
  }
  return divergence({flux, false});
}

Nodes ElementTerms::components(const Vectors::Vector& vector) const {
  Sparse s(graph);
  Nodes found;
  for (int axis = 0; axis < layout.space; ++axis) {
    Node sum = vector.rest[3 - layout.space + axis];
    for (const auto& [potential, factor] : vector.parts)
      sum = s.add(sum, s.multiply(factor, s.sparse(slope_of(potential, axis))));
    found.push_back(s.dense(sum));
  }
  return found;
}

Node ElementTerms::mean(Node term) {
  refuse_second_derivatives(term);
  if (means_.contains(term)) return means_.at(term);
  if (means_.size() == most_means)
    throw Refusal{"too many means", fmt::format("a field may have {}", most_means)};
  field.leaves.push_back({dyn::leaf_mean, static_cast<int>(field.mean_terms.size())});
  field.mean_terms.push_back(term);
  return means_[term] = leaf(static_cast<int>(field.leaves.size()) - 1);
}

// With a factor c, c div(J) is div(c J) - J . grad(c).
std::pair<Node, ElementTerms::Fluxes> ElementTerms::balance_of(Node equation) {
  Sparse s(graph);
  const Node zero = graph.number(0);
  Node source = s.sparse(graph.substituted({equation}, [&](Node node) {
    return divergences_.contains(node) ? std::optional(zero) : std::nullopt;
  })[0]);
  Fluxes fluxes{Nodes(coordinates_.size(), no_node), Nodes(coordinates_.size(), no_node)};
  for (const Node node : graph.needed_by({equation})) {
    if (!divergences_.contains(node)) continue;
    const Node factor = slopes({equation}, graph[node].index)[0];
    Nodes conditions = graph.needed_by({equation});
    std::erase_if(conditions,
                  [&](Node part) { return !graph[part].is_condition() && graph[part].op != Op::entry; });
    if (has_divergence({factor}) || has_divergence(jumps_in(graph, {equation})) || has_divergence(conditions))
      throw Refusal{"it is not linear in its second derivatives",
                    "a factor may multiply them, but functions of derivatives belong inside div(...)"};
    if (uses_gradients({factor}))
      throw Refusal{"a second derivative has a factor with first derivatives",
                    "write the term as the div(...) of a flux, which may use them"};
    if (jumps(factor))
      throw Refusal{
          "a second derivative has a factor that jumps",
          "for layers of different materials, write div(D*grad(u)); write a kink with abs, min or max"};
    const Divergence& own = divergences_.at(node);
    for (int axis = 0; axis < layout.space; ++axis) {
      const Node flux = s.sparse(own.flux[axis]);
      source = s.add(source, s.negate(s.multiply(flux, s.sparse(derivative(factor, axis)))));
      const Node scaled = s.multiply(s.sparse(factor), flux);
      fluxes.all[axis] = s.add(fluxes.all[axis], scaled);
      if (!own.stops_at_mirror) fluxes.past_mirror[axis] = s.add(fluxes.past_mirror[axis], scaled);
    }
  }
  for (Nodes* components : {&fluxes.all, &fluxes.past_mirror}) {
    for (Node& component : *components) component = s.dense(component);
  }
  return {s.dense(source), fluxes};
}

}  // namespace dynscan
