#include "model/differences.hpp"

#include <algorithm>

namespace dynscan {

// The five-point central stencils, from differences that vanish exactly on a constant.
Node Differences::derivative(Node term, int axis, int order) {
  const auto at = [&](int distance) { return g_.opaque(leaves_.shifted(term, along(axis, distance))); };
  const auto times = [&](double factor, Node node) { return g_.multiply(g_.number(factor), node); };
  const auto mark = [&](Node node) {
    const Node marked = g_.opaque(node);
    differences_.insert(marked);
    note(marked, {term, axis, order});
    return marked;
  };
  const auto across = [&](int distance) {
    const Node ahead = at(distance);
    const Node behind = at(-distance);
    return order % 2 == 1 ? g_.subtract(ahead, behind) : mark(g_.add(g_.add(ahead, behind), times(-2, term)));
  };
  const Node near = across(1);
  const Node far = across(2);
  const Node unit = g_.opaque(g_.power(leaves_.field.axes[axis].spacing, g_.number(-order)));
  const auto weighted = [&](double weight, Node node) { return g_.multiply(times(weight, unit), node); };
  if (order == 1) return weighted(1.0 / 12, mark(g_.subtract(times(8, near), far)));
  if (order == 3) return weighted(0.5, mark(g_.subtract(far, times(2, near))));
  const Node inner = weighted(order == 2 ? 16.0 / 12 : -4, near);
  return g_.fused_add(weighted(order == 2 ? -1.0 / 12 : 1, far), inner);
}

std::map<Node, Node> Differences::at_next_face(Node term, int axis) {
  std::map<Node, Node> images;
  for (const Node node : g_.needed_by({term})) {
    if (!differences_.contains(node)) continue;
    const Stencil stencil = stencils_.at(node);
    if (stencil.axis != axis || stencil.order % 2 == 0) continue;
    const auto across = [&](int reach) {
      const Node ahead = g_.opaque(leaves_.shifted(stencil.term, along(axis, reach)));
      return g_.subtract(ahead, g_.opaque(leaves_.shifted(stencil.term, along(axis, 1 - reach))));
    };
    // The factors undo the weights that derivative() gives the nodes.
    const Node near = across(1);
    if (stencil.order == 1) {
      images[node] = g_.multiply(g_.number(12), near);
      continue;
    }
    const Node far = across(2);
    const Node third = g_.add(far, g_.multiply(g_.number(-3), near));
    images[node] = g_.add(third, third);
  }
  return images;
}

std::vector<Differences::Stencil> Differences::stencils_in(Node term) const {
  std::vector<Stencil> found;
  for (const Node node : g_.needed_by({term})) {
    if (stencils_.contains(node)) found.push_back(stencils_.at(node));
  }
  return found;
}

Differences::History Differences::history_of(Node term) const {
  History all;
  for (const Node node : g_.needed_by({term})) {
    const auto found = histories_.find(node);
    if (found == histories_.end()) continue;
    all.odd |= found->second.odd;
    all.nested |= found->second.nested;
  }
  return all;
}

void Differences::inherit(Node result, Node term) {
  const History inner = history_of(term);
  histories_[result].odd |= inner.odd;
  histories_[result].nested |= inner.nested;
}

void Differences::rename(Node node, Node other) {
  if (differences_.contains(node)) differences_.insert(other);
  if (stencils_.contains(node)) stencils_.try_emplace(other, stencils_.at(node));
  if (histories_.contains(node)) histories_.try_emplace(other, histories_.at(node));
}

void Differences::note(Node result, const Stencil& stencil) {
  stencils_[result] = stencil;
  // A derivative of position and time alone is a given function, which no sawtooth can enter.
  const Field& field = leaves_.field;
  const std::vector<std::size_t> read = leaves_of(field, g_, {stencil.term});
  if (std::none_of(read.begin(), read.end(),
                   [&](std::size_t index) { return field.leaves[index].kind == dyn::leaf_value; }))
    return;
  inherit(result, stencil.term);
  if (stencil.order % 2 == 0) return;
  History& history = histories_[result];
  if (holds_odd_one(stencil.term, stencil.axis)) history.nested |= 1U << stencil.axis;
  history.odd |= 1U << stencil.axis;
}

void Differences::add_terms(Node node, Node coefficient, const std::set<Node>& linear, Sum& sum) {
  const Term term = g_[node];
  const Node a = term.operands[0];
  const Node b = term.operands[1];
  const auto fixed = [&](Node factor) { return (g_[factor].depends & on_orbit) == 0; };
  const auto add_product = [&] {
    const Node varying = fixed(a) ? b : a;
    if (linear.contains(varying) && (fixed(a) || fixed(b)))
      return add_terms(varying, g_.multiply(coefficient, fixed(a) ? a : b), linear, sum);
    sum.emplace_back(g_.multiply(a, b), coefficient);
  };
  if (differences_.contains(node) || !linear.contains(node)) {
    const auto known =
        std::find_if(sum.begin(), sum.end(), [&](const auto& each) { return each.first == node; });
    if (known == sum.end()) return void(sum.emplace_back(node, coefficient));
    known->second = g_.add(known->second, coefficient);
    return;
  }
  if (term.op == Op::negate) return add_terms(a, g_.negate(coefficient), linear, sum);
  if (term.op == Op::multiply || term.op == Op::fma) add_product();
  if (term.op == Op::fma) add_terms(term.operands[2], coefficient, linear, sum);
  for (const Node operand : term.op == Op::add ? Nodes{a, b} : Nodes{})
    add_terms(operand, coefficient, linear, sum);
}

Node Differences::collect(Node rate) {
  constexpr long most_visits = 10'000;
  std::set<Node> linear;  // the sums and multiples that have a difference among their terms
  std::map<Node, long> visits;
  for (const Node node : g_.needed_by({rate})) {
    const Term term = g_[node];
    const auto has = [&](std::size_t i) { return linear.contains(term.operands[i]); };
    const auto scales = [&](std::size_t i) {
      return has(i) && (g_[term.operands[1 - i]].depends & on_orbit) == 0;
    };
    const bool product = (term.op == Op::multiply || term.op == Op::fma) && (scales(0) || scales(1));
    const bool sum = ((term.op == Op::add || term.op == Op::negate) && (has(0) || has(1))) ||
                     (term.op == Op::fma && has(2));
    if (!differences_.contains(node) && !product && !sum) continue;
    linear.insert(node);
    visits[node] = 1 + visits[term.operands[0]] + visits[term.operands[1]] + visits[term.operands[2]];
    if (visits[node] > most_visits) return rate;
  }
  if (!linear.contains(rate)) return rate;
  Sum sum;
  add_terms(rate, g_.number(1), linear, sum);
  Node total = no_node;
  for (const auto& [term, coefficient] : sum) {
    const auto number = g_.number_of(coefficient);
    const Node part = number == 1.0    ? term
                      : number == -1.0 ? g_.negate(term)
                                       : g_.multiply(coefficient, term);
    total = total == no_node ? part : g_.fused_add(part, total);
  }
  return total;
}

}  // namespace dynscan
