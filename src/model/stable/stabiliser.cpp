#include "model/stable/stabiliser.hpp"

#include <algorithm>

#include "model/stable/norms.hpp"
#include "model/stable/overflow.hpp"

namespace dynscan {

Stabiliser::Stabiliser(Graph& graph)
    : graph_(graph),
      algebra_(graph),
      image_([this](Node node) { return stabilised(node); }),
      singularities_(graph, algebra_, image_) {}

Node Stabiliser::stabilised(Node written) {
  const auto is_seen = [&](Node node) { return seen_.contains(node); };
  for (const Node node : is_seen(written) ? Nodes{} : graph_.needed_by({written}, is_seen)) {
    if (is_seen(node)) continue;
    const Seen seen = look_at(node);
    seen_[node] = seen;
    // A term may be shown again in its stable form, which needs no other.
    seen_.try_emplace(seen.image, Seen{seen.image});
  }
  return seen_.at(written).image;
}

std::optional<StableForm> Stabiliser::of_product(Node node, Node norm) {
  const std::optional<StableForm> form = singularities_.of_product(node);
  return form || norm == no_node ? form : form_at_rest(graph_, algebra_, node, norm, image_);
}

Stabiliser::Seen Stabiliser::look_at(Node node) {
  const Term term = graph_[node];
  const Seen a = seen_.at(term.operands[0]);
  const Seen b = seen_.at(term.operands[1]);
  const Seen c = seen_.at(term.operands[2]);
  Seen seen{graph_.with_operands(node, {a.image, b.image, c.image})};
  const auto offer = [&](const std::optional<StableForm>& form) {
    if (form) seen.image = graph_.rarely(form->needed, form->value, seen.image);
  };
  if (term.op == Op::divide || term.op == Op::log || term.op == Op::log1p)
    offer(form_without_overflow(graph_, algebra_, node, image_));

  const bool factors_divide = a.divides || b.divides;
  Node norm = std::max(a.norm, b.norm);
  if (term.op == Op::divide) {
    for (const auto& [factor, exponent] : algebra_.factored(term.operands[1]).factors) {
      if (exponent > 0 && (graph_[factor].depends & on_state) != 0 && !components_of(graph_, factor).empty())
        norm = factor;
    }
  }
  if (term.op == Op::divide || term.op == Op::multiply || term.op == Op::negate) {
    seen.divides = factors_divide || (term.op == Op::divide && !graph_.number_of(term.operands[1]));
    seen.norm = norm;
    if (seen.divides && term.op != Op::negate) offer(of_product(node, norm));
  } else if (term.op == Op::fma && factors_divide) {
    std::optional<StableForm> form = of_product(graph_.multiply(term.operands[0], term.operands[1]), norm);
    if (form) form->value = graph_.add(form->value, c.image);
    offer(form);
  }
  if ((term.op == Op::add && a.divides && b.divides) || (term.op == Op::fma && factors_divide && c.divides))
    offer(singularities_.of_sum(node));
  return seen;
}

}  // namespace dynscan
