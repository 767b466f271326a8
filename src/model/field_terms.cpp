#include "model/field_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/agents.hpp"
#include "model/boundaries.hpp"
#include "model/stable/stabiliser.hpp"
#include "model/undamped_waves.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_means = 32;

}  // namespace

Names FieldTerms::known_names(bool functions) const {
  Names names = field.agents ? agent_names(field, functions) : Names{};
  if (functions) {
    const Names own = field.continuous ? Names{"laplace", "mean", "div", "grad", "vector"}
                                       : Names{"moore", "neumann", "laplace", "mean", "bit", "block"};
    names.insert(names.end(), own.begin(), own.end());
    return names;
  }
  for (int axis = field.first_axis(); axis < 3; ++axis) names.push_back(field.axes[axis].name);
  return names;
}

std::optional<Node> FieldTerms::name(const std::string& word, const Lookup& lookup) {
  if (const auto term = field.agents ? agent_term(*this, word) : std::nullopt) return term;
  std::string letters;
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    const Field::Axis& own = field.axes[axis];
    letters += own.name;
    if (in_block_rule && word == "b" + own.name) return graph.as_real(in_second_half(axis));
    if (word != own.name) continue;
    return field.continuous ? graph.add(own.from, graph.multiply(index_along(axis), own.spacing))
                            : index_along(axis);
  }
  const std::size_t bar = word.rfind('_');
  if (!field.continuous || bar == std::string::npos || bar + 1 == word.size() ||
      word.find_first_not_of(letters, bar + 1) != std::string::npos) {
    return std::nullopt;
  }
  std::optional<Node> term = lookup(word.substr(0, bar));
  for (int axis = field.first_axis(); term && axis < 3; ++axis) {
    const auto order =
        std::count(word.begin() + static_cast<std::ptrdiff_t>(bar), word.end(), field.axes[axis].name[0]);
    if (order > 4)
      throw Refusal{"a derivative beyond the fourth",
                    "name a lower one under `define`, and differentiate that"};
    if (order != 0)
      term = differences_.derivative(graph.as_real(fluxes_.scalar(*term)), axis, static_cast<int>(order));
  }
  return term;
}

std::optional<Node> FieldTerms::call(const std::string& word, const Nodes& operands) {
  if (word == "if") return std::nullopt;  // It comes back as an operation.
  if (!field.continuous && (word == "div" || word == "grad"))
    throw Refusal{fmt::format("'{}' on a lattice", word), "only a PDE has it; use laplace(x), or x[1] - x"};
  if (word != "div") {
    for (const Node operand : operands) fluxes_.scalar(operand);
  }
  if (word == "[") return neighbour(operands);
  if (!index_of(known_names(true), word)) return std::nullopt;
  const std::size_t arity = word == "bit" ? 2 : word == "vector" ? field.rank : 1;
  if (operands.size() != arity)
    throw Refusal{fmt::format("'{}' is given {}", word, counted(operands.size(), "argument")),
                  fmt::format("it takes {}", arity)};
  if (word == "div") return fluxes_.divergence(operands[0]);
  if (word == "grad") return fluxes_.gradient(operands[0]);
  if (word == "vector") return fluxes_.from_components(operands);
  const Node term = graph.as_real(operands[0]);
  if (word == "bit") return bit(term, graph.as_real(operands[1]));
  if (word == "mean") return mean(term);
  if (word == "here") return pinned(*this, term);
  if (word == "block") return block_sum(term);
  if (in_block_rule)
    throw Refusal{fmt::format("'{}' reaches out of the block", word),
                  "add up a block's sites with block(...)"};
  if (word == "laplace") return laplacian(term);
  return neighbour_sum(term, word == "moore" ? dyn::group_moore : dyn::group_neumann);
}

std::optional<Node> FieldTerms::operation(const std::string& word, const Nodes& operands) {
  return fluxes_.operation(word, operands);
}

Node FieldTerms::finish(Node term, Stabiliser& stabiliser) {
  if (field.agents && !of_agent) refuse_agent_terms(*this, term);
  for (Node& averaged : field.mean_terms) averaged = stabiliser.stabilised(averaged);
  for (const Node part : graph.needed_by({fluxes_.scalar(term)}))
    differences_.rename(part, stabiliser.stabilised(part));
  return bounded(stabiliser.stabilised(term));
}

Node FieldTerms::bounded(Node term) { return closed_ ? with_boundaries(*this, term) : term; }

void FieldTerms::close(System& system) {
  field.warnings = undamped_wave_warnings(system, differences_);
  for (Node& rate : system.equations) {
    for (const Differences::Stencil& stencil : differences_.stencils_in(rate))
      field.axes[stencil.axis].differentiated.push_back(stencil.term);
    rate = differences_.collect(rate);
  }
  closed_ = true;
  for (Nodes* terms : {&system.equations, &system.observed, &field.mean_terms}) {
    for (Node& term : *terms) term = bounded(term);
  }
  // Means are taken in the order in which they were read, and the boundary was read last.
  for (std::size_t i = 0; i < field.mean_terms.size(); ++i) {
    if (means_of(field, graph, {field.mean_terms[i]}) >> i == 0) continue;
    throw Refusal{"a mean of differences needs the boundary's own mean",
                  "keep one of the two means in a variable"};
  }
}

Node FieldTerms::neighbour(const Nodes& operands) {
  if (operands.size() != static_cast<std::size_t>(field.rank) + 1) {
    throw Refusal{fmt::format("a neighbour with {}", counted(operands.size() - 1, "offset")),
                  fmt::format("the field has {}; inside {{ }}, an expression with a comma needs quotes",
                              counted(static_cast<u64>(field.rank), "dimension"))};
  }
  Offset offset{};
  Node term = graph.as_real(operands[0]);
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    const double distance = graph.number_of(operands[1 + axis - field.first_axis()]).value_or(0.5);
    if (distance != std::floor(distance) || std::abs(distance) > 1e9)
      throw Refusal{"an offset that is not a whole number", "write it as in x[-1]; x is the site itself"};
    if (in_block_rule && distance != 0 && distance != 1)
      throw Refusal{"an offset out of the block",
                    "1 stands for the block's other site along an axis, and 0 for this one"};
    offset[axis] = static_cast<int>(distance);
    if (in_block_rule && distance == 1) term = partner(term, axis, true);
  }
  if (in_block_rule) return term;
  const Node there = shifted(term, offset);
  differences_.inherit(there, term);
  return there;
}

Node FieldTerms::neighbour_sum(Node term, dyn::GroupKind kind) {
  // Opposite neighbours are added first, so that a mirrored field gives the mirrored bits.
  Node sum = no_node;
  for (int place = 0; place < 13; ++place) {
    const Offset offset{place / 9 - 1, place / 3 % 3 - 1, place % 3 - 1};
    const bool exists =
        std::all_of(offset.begin(), offset.begin() + field.first_axis(), [](int d) { return d == 0; });
    if (!exists || (kind == dyn::group_neumann && std::count(offset.begin(), offset.end(), 0) != 2)) continue;
    const Node before = graph.opaque(shifted(term, offset));
    const Node pair = graph.add(before, graph.opaque(shifted(term, {-offset[0], -offset[1], -offset[2]})));
    sum = sum == no_node ? pair : graph.add(sum, pair);
  }
  if (graph[term].op == Op::state) {
    const Leaf& read = field.leaves[static_cast<std::size_t>(graph[term].index)];
    if (read.kind == dyn::leaf_value && read.offset == Offset{}) field.counts[sum] = {kind, read.index};
  }
  return sum;
}

Node FieldTerms::mean(Node term) {
  if (field.agents) refuse_agent_terms(*this, term);
  term = bounded(term);
  Nodes& terms = field.mean_terms;
  if (std::find(terms.begin(), terms.end(), term) == terms.end()) terms.push_back(term);
  if (terms.size() > most_means)
    throw Refusal{"too many means", fmt::format("a field may have {}", most_means)};
  return leaf(
      {dyn::leaf_mean, static_cast<int>(std::find(terms.begin(), terms.end(), term) - terms.begin())});
}

// Without pow, which need not be exact.
Node FieldTerms::bit(Node number, Node place) {
  for (int step = 32; step != 0; step /= 2) {
    const Node within = graph.compare(Op::less, place, graph.number(step));
    number = graph.select(within, number, graph.multiply(number, graph.number(std::ldexp(1, -step))));
    place = graph.select(within, place, graph.subtract(place, graph.number(step)));
  }
  return graph.call(Op::mod, graph.call(Op::floor, number), graph.number(2));
}

Node FieldTerms::laplacian(Node term) {
  if (!field.continuous)
    return graph.add(graph.opaque(neighbour_sum(term, dyn::group_neumann)),
                     graph.multiply(graph.number(-2 * field.rank), term));
  Node sum = differences_.derivative(term, 2, 2);
  for (int axis = field.first_axis(); axis < 2; ++axis)
    sum = graph.add(sum, differences_.derivative(term, axis, 2));
  return sum;
}

Node FieldTerms::in_second_half(int axis) {
  const Node index = index_along(axis);
  const Node half = graph.multiply(graph.number(0.5), graph.add(index, leaf({dyn::leaf_parity})));
  return graph.compare(Op::less, graph.call(Op::floor, half), half);
}

// The term at the block's other site along an axis. Where the block has none, it is the site's own, or else
// 0.
Node FieldTerms::partner(Node term, int axis, bool or_own) {
  const Field::Axis& own = field.axes[axis];
  const Node second = in_second_half(axis);
  const auto replacement = [&](const Leaf& read) {
    const Node here = leaf(read);
    const Node before = shifted(here, along(axis, -1));
    return graph.select(second, before, shifted(here, along(axis, 1)));
  };
  const Node missing = or_own ? term : graph.number(0);
  if (own.sites == 1) return missing;
  const Node there = replaced(term, replacement);
  if (own.edge == dyn::edge_periodic && own.sites % 2 == 0) return there;
  const Node end = graph.select(second, graph.number(0), graph.number(own.sites - 1));
  return graph.select(graph.compare(Op::equal, index_along(axis), end), missing, there);
}

// In pairs, so that every site of the block gets the same bits.
Node FieldTerms::block_sum(Node term) {
  if (!in_block_rule)
    throw Refusal{"block(...) outside a block rule", "write it under system.margolus.equations"};
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    term = graph.opaque(term);
    term = graph.add(term, partner(term, axis, false));
  }
  return term;
}

}  // namespace dynscan
