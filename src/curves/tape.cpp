#include "curves/tape.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace dynscan::curves {
namespace {

// A flow's graph has mode leaves of its own, with lower numbers.
constexpr int first_mode_leaf = 1 << 20;

// The nodes that the user wrote. Stable forms choose between equal functions, so they hold no switches.
std::set<Node> written_nodes(const Graph& graph, Nodes open) {
  std::set<Node> written;
  while (!open.empty()) {
    const Node node = open.back();
    open.pop_back();
    if (node == no_node || !written.insert(node).second) continue;
    const Term& term = graph[node];
    open.insert(open.end(), term.operands.begin() + (term.op == Op::rarely ? 2 : 0), term.operands.end());
  }
  return written;
}

// An operation on `a` and `b` in terms of a new mode; no_node if it is smooth.
Node held_form(Graph& g, Op op, Node a, Node b, std::vector<Switch>& switches) {
  using Rule = Switch::Rule;
  const auto mode = [&](Node argument, Rule rule, bool is_kink = false) {
    add_switch(g, switches, {.argument = argument, .rule = rule, .is_kink = is_kink});
    return switches.back().mode;
  };
  const auto b_is_larger = [&](Rule rule, bool is_kink) {
    const Node side = mode(g.subtract(g.opaque(b), g.opaque(a)), rule, is_kink);
    return g.compare(Op::less, g.number(0), side);
  };
  switch (op) {
    case Op::less: return b_is_larger(Rule::positive, false);
    case Op::less_equal: return b_is_larger(Rule::not_negative, false);
    case Op::min: return g.select(b_is_larger(Rule::positive, true), a, b);
    case Op::max: return g.select(b_is_larger(Rule::positive, true), b, a);
    case Op::abs: return g.multiply(mode(a, Rule::not_negative, true), a);
    case Op::sign: return mode(a, Rule::positive);
    case Op::floor: return mode(a, Rule::whole_part);
    case Op::ceil: return g.negate(mode(g.negate(a), Rule::whole_part));
    case Op::round: return mode(g.add(a, g.number(0.5)), Rule::whole_part);
    case Op::mod: return g.subtract(a, g.multiply(b, mode(g.divide(a, b), Rule::whole_part)));
    default: return no_node;
  }
}

double mode_for(Switch::Rule rule, double argument) {
  if (rule == Switch::Rule::whole_part) return std::floor(argument);
  return argument > 0 || (argument == 0 && rule == Switch::Rule::not_negative) ? 1 : -1;
}

}  // namespace

void add_switch(Graph& graph, std::vector<Switch>& switches, Switch added) {
  // The leaf is made after its argument, so a tape computes the argument first.
  added.mode = graph.leaf(Op::mode, first_mode_leaf + static_cast<int>(switches.size()));
  switches.push_back(added);
}

Nodes with_modes(Graph& graph, const Nodes& terms, std::vector<Switch>& switches) {
  const std::set<Node> written = written_nodes(graph, terms);
  std::map<Node, Node> held{{no_node, no_node}};
  std::set<Node> moving;  // the terms that change along an orbit while the modes are held
  for (const Node node : graph.needed_by(terms)) {
    const Term term = graph[node];
    const auto [a, b, c] = term.operands;
    const bool moves = term.op == Op::state || term.op == Op::time || moving.contains(a) ||
                       moving.contains(b) || moving.contains(c);
    const Node form =
        moves && written.contains(node) ? held_form(graph, term.op, held[a], held[b], switches) : no_node;
    held[node] = form != no_node ? form
                 : moves || (term.depends & on_orbit) != 0
                     ? graph.with_operands(node, {held[a], held[b], held[c]})
                     : node;
    const bool is_level = term.is_condition() || (term.op >= Op::sign && term.op <= Op::round);
    if (moves && !is_level) moving.insert(node);
  }
  Nodes result;
  for (const Node node : terms) result.push_back(held[node]);
  return result;
}

Tape::Tape(const Graph& graph, const Nodes& outputs, const std::vector<Switch>& switches) {
  Nodes needed = graph.needed_by(outputs);
  for (auto each = switches.rbegin(); each != switches.rend(); ++each) {
    if (!std::binary_search(needed.begin(), needed.end(), each->mode)) continue;
    needed.push_back(each->argument);
    needed = graph.needed_by(needed);
  }
  const auto place_of = [&](Node node) {
    return static_cast<int>(std::lower_bound(needed.begin(), needed.end(), node) - needed.begin());
  };
  for (const Node node : needed) {
    const Term& term = terms_.emplace_back(graph[node]);
    Operation operation{.op = term.op, .result = place_of(node), .index = term.index};
    operation.a = place_of(term.operands[0]);
    operation.b = place_of(term.operands[1]);
    operation.c = place_of(term.operands[2]);
    if (const Builtin* builtin = find_builtin(term.op)) operation.function = builtin->evaluate;
    if (term.op == Op::mode) {
      operation.index -= first_mode_leaf;
      operation.a = place_of(switches.at(operation.index).argument);
      operation.rule = switches[operation.index].rule;
    }
    ((term.depends & on_orbit) != 0 ? moving_ : fixed_).push_back(operation);
  }
  for (const Node node : outputs) output_places_.push_back(place_of(node));
  values_.resize(needed.size());
  outputs_.resize(outputs.size());
}

void Tape::set_inputs(const Vector& inputs) {
  for (const Operation& each : fixed_) {
    values_[each.result] = each.op == Op::input ? inputs[each.index]
                                                : evaluate(terms_[each.result], values_[each.a],
                                                           values_[each.b], values_[each.c]);
  }
}

const Vector& Tape::run(const Place& at) {
  double* const v = values_.data();
  for (const Operation& each : moving_) {
    double& result = v[each.result];
    switch (each.op) {
      case Op::state: result = at.x[each.index]; break;
      case Op::time: result = at.time; break;
      case Op::mode:
        result = std::isnan(at.modes[each.index]) ? mode_for(each.rule, v[each.a]) : at.modes[each.index];
        break;
      case Op::negate: result = -v[each.a]; break;
      case Op::add: result = v[each.a] + v[each.b]; break;
      case Op::multiply: result = v[each.a] * v[each.b]; break;
      case Op::divide: result = v[each.a] / v[each.b]; break;
      case Op::fma: result = v[each.a] * v[each.b] + v[each.c]; break;
      default:
        result = each.function != nullptr ? each.function(v[each.a], v[each.b])
                                          : evaluate(terms_[each.result], v[each.a], v[each.b], v[each.c]);
    }
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = v[output_places_[i]];
  return outputs_;
}

}  // namespace dynscan::curves
