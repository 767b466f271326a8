#include "kinds/taylor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/flow/series.hpp"
#include "model/derivative.hpp"
#include "model/slopes.hpp"

namespace dynscan {
namespace {

// Each orbit keeps all coefficients of all terms.
constexpr std::size_t most_series_terms = 1000;

struct Recurrence {
  dyn::SeriesRule rule = dyn::rule_constant;
  std::array<Node, 4> operands{no_node, no_node, no_node, no_node};
};

Recurrence choice_between(Graph& g, Node condition, Node a, Node b) {
  return {dyn::rule_choice, {g.as_real(condition), a, b, no_node}};
}

// A slope that is not finite counts as 0; see over() in kernels/flow/series.hpp.
Recurrence chain_of(Graph& g, Node a, Node by_a, Node b = no_node, Node by_b = no_node) {
  Recurrence found{dyn::rule_chain};
  const auto add = [&](std::size_t place, Node operand, Node slope) {
    if (operand == no_node || (g[operand].depends & on_orbit) == 0) return;
    found.operands[place] = operand;
    found.operands[place + 1] = finite_or_zero(g, {slope})[0];
  };
  add(0, a, by_a);
  add(2, b, by_b);
  return found;
}

Recurrence recurrence_of(Graph& g, Node node) {
  const Term term = g[node];
  const auto [a, b, c] = term.operands;
  if ((term.depends & on_orbit) == 0) return {};
  switch (term.op) {
    case Op::state:
    case Op::tangent: return {dyn::rule_variable};
    case Op::time: return {dyn::rule_time};
    // The equations hold their switches for a step. These others occur in derivatives and stable forms.
    case Op::mode:
    case Op::time_mode:
    case Op::sign:
    case Op::floor:
    case Op::ceil:
    case Op::round: return {};
    case Op::select:
    case Op::rarely: return g.number_of(b) && g.number_of(c) ? Recurrence{} : choice_between(g, a, b, c);
    case Op::abs: return choice_between(g, g.compare(Op::less, a, g.number(0)), g.negate(a), a);
    case Op::min: return choice_between(g, g.compare(Op::less, a, b), a, b);
    case Op::max: return choice_between(g, g.compare(Op::less, b, a), a, b);
    case Op::saturated: return choice_between(g, g.compare(Op::equal, node, a), a, no_node);
    case Op::mod: return chain_of(g, a, g.number(1), b, g.negate(g.call(Op::floor, g.divide(a, b))));
    case Op::negate: return {dyn::rule_negation, {a, no_node, no_node, no_node}};
    case Op::parameter:
    case Op::add: return {dyn::rule_sum, {a, b, no_node, no_node}};
    case Op::multiply:
    case Op::fma: return {dyn::rule_product, {a, b, c, no_node}};
    case Op::divide: return {dyn::rule_quotient, {a, b, no_node, no_node}};
    case Op::sqrt: return {dyn::rule_root, {a, no_node, no_node, no_node}};
    case Op::pow: {
      const Node by_base = g.multiply(b, g.divide(node, a));
      return chain_of(g, a, by_base, b, g.multiply(node, g.call(Op::log, a)));
    }
    case Op::hypot: {
      const Node by_a = g.divide(a, node);
      return chain_of(g, a, by_a, b, g.divide(b, node));
    }
    case Op::atan2: {
      const Node first = g.multiply(a, a);
      const Node squares = g.add(first, g.multiply(b, b));
      const Node by_a = g.divide(b, squares);
      return chain_of(g, a, by_a, b, g.negate(g.divide(a, squares)));
    }
    // The usual slope goes through cosh, whose series overflows.
    case Op::tanh: return chain_of(g, a, g.subtract(g.number(1), g.multiply(node, node)));
    default: return chain_of(g, a, slope_of(g, term.op, a, node));
  }
}

class SeriesList {
 public:
  SeriesList(System& system, bool with_vector) : g_(system.graph) {
    order_.push_back(no_node);
    place_[no_node] = 0;
    rules_[no_node] = {};
    for (const Op leaf : {Op::state, Op::tangent}) {
      for (std::size_t i = 0; i < system.dimension() && (leaf == Op::state || with_vector); ++i)
        add(g_.leaf(leaf, static_cast<int>(i)));
    }
    leaves_ = order_.size();
  }

  // Lists the terms that these need, and returns the place of the first that depends on a tangent vector.
  std::size_t complete(Nodes needed, const Setting& blamed) {
    blamed_ = &blamed;
    slopes_ = std::move(needed);
    for (std::size_t next = 0; next < slopes_.size(); ++next) add(slopes_[next]);
    const auto first =
        std::stable_partition(order_.begin() + static_cast<std::ptrdiff_t>(leaves_), order_.end(),
                              [&](Node node) { return (g_[node].depends & on_tangent) == 0; });
    for (std::size_t i = 0; i < order_.size(); ++i) place_[order_[i]] = static_cast<std::int64_t>(i);
    return static_cast<std::size_t>(first - order_.begin());
  }

  std::int64_t place_of(Node node) const { return place_.at(node); }

  // Returns the terms.
  Nodes give_to(KernelSettings& settings, const Nodes& rates) const {
    using Keys = dyn::SeriesKeys;
    Integers rules;
    std::array<Integers, 4> operands;
    for (const Node node : order_) {
      rules.push_back(rules_.at(node).rule);
      for (std::size_t i = 0; i < 4; ++i) operands[i].push_back(place_of(rules_.at(node).operands[i]));
    }
    Integers rate_terms;
    for (const Node rate : rates) rate_terms.push_back(place_of(rate));
    settings.set(Keys::term_count, order_.size());
    settings.set(Keys::term_rule, rules);
    settings.set(Keys::term_a, operands[0]);
    settings.set(Keys::term_b, operands[1]);
    settings.set(Keys::term_c, operands[2]);
    settings.set(Keys::term_d, operands[3]);
    settings.set(Keys::rate_term, rate_terms);
    Nodes terms = order_;
    terms[0] = g_.number(0);
    return terms;
  }

 private:
  // A slope may be made of the term itself, so it waits until the term is listed.
  void add(Node node) {
    if (rules_.contains(node)) return;
    if (blamed_ != nullptr && rules_.size() > most_series_terms) {
      blamed_->fail_at_key(
          fmt::format("taylor would need the series of more than {} terms for this; use orbit.method: tsit5",
                      grouped(most_series_terms)));
    }
    Recurrence own = rules_[node] = recurrence_of(g_, node);
    bool varies = own.rule == dyn::rule_variable || own.rule == dyn::rule_time;
    for (std::size_t i = 0; i < 4; ++i) {
      const Node operand = own.operands[i];
      if (own.rule == dyn::rule_chain && i % 2 == 1) {
        slopes_.push_back(operand);
      } else {
        add(operand);
        varies = varies || rules_.at(operand).rule != dyn::rule_constant;
      }
    }
    if (!varies) rules_[node].rule = dyn::rule_constant;
    order_.push_back(node);
  }

  Graph& g_;
  const Setting* blamed_ = nullptr;
  std::map<Node, Recurrence> rules_;
  Nodes order_;
  std::size_t leaves_ = 0;
  Nodes slopes_;  // and other terms that are still to be listed
  std::map<Node, std::int64_t> place_;
};

}  // namespace

int taylor_order(double rtol) {
  constexpr int lowest = 5;
  return std::max(static_cast<int>(std::ceil(-std::log(rtol) / 2)) + 1, lowest);
}

void plan_series(System& system, const Setting& blamed, KernelSettings& settings) {
  SeriesList list(system, false);
  list.complete(system.equations, blamed);
  settings.set(dyn::SeriesKeys::term_values, list.give_to(settings, system.equations));
}

void plan_tangent_series(System& system, const Nodes& image, Node volume_change, const Setting& blamed,
                         KernelSettings& settings) {
  SeriesList list(system, true);
  Nodes needed = image;
  needed.push_back(volume_change);
  settings.set(dyn::SeriesKeys::first_term_of_vector, list.complete(needed, blamed));
  settings.set(dyn::SeriesKeys::volume_term, list.place_of(volume_change));
  settings.set(dyn::SeriesKeys::term_values_with_vector, list.give_to(settings, image));
}

}  // namespace dynscan
