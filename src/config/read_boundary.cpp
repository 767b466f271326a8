#include "config/read_boundary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/read_system.hpp"
#include "scan/planner.hpp"

namespace dynscan {
namespace {

// One for all axes, or a list with one for each.
Setting& boundary_of(Setting& section, const Field& field, int axis) {
  Setting& all = section.get("boundary", "periodic");
  if (all.kind != Setting::Kind::list) return all;
  if (all.items.size() != static_cast<std::size_t>(field.rank))
    all.fail(fmt::format("system.boundary lists {}, but the field has {}{}", all.items.size(),
                         counted(static_cast<u64>(field.rank), "dimension"),
                         field.continuous ? "; the two ends of an axis are {low: ..., high: ...}" : ""));
  return *std::next(all.items.begin(), axis - field.first_axis());
}

bool has_own_ends(const Setting& boundary) {
  return boundary.find("low") != nullptr || boundary.find("high") != nullptr;
}

Setting& boundary_at(Setting& boundary, int end) {
  return has_own_ends(boundary) ? boundary.require(end == 0 ? "low" : "high", "reflect") : boundary;
}

// c ? a : b looks like a map too.
bool names_variables(const Setting& values) {
  return values.kind == Setting::Kind::map &&
         (values.items.empty() || values.items.front().key.value.find('?') == std::string::npos);
}

// One value for all variables, or a map with one for each that it names.
Setting* value_for(Setting* values, const std::string& variable) {
  return values != nullptr && names_variables(*values) ? values->find(variable) : values;
}

// Whether a boundary that is one word is `periodic`. The other such word is `reflect`.
bool is_periodic(const Setting& boundary, bool continuous) {
  const std::string& word = boundary.word().value;
  if (word == "fixed" || word == "dirichlet")
    boundary.fail("a fixed edge needs its value, as in boundary: {fixed: 0}");
  if (continuous && (word == "derivative" || word == "neumann" || word == "robin"))
    boundary.fail("give the outward derivative, as in boundary: {derivative: 0}, or write reflect");
  return boundary.choice({"periodic", "reflect"}) == 0;
}

Field::End read_end(Setting& boundary, System& system) {
  Field::End end{.reflects = boundary.kind != Setting::Kind::map,
                 .held = std::vector<bool>(system.dimension()),
                 .values = Nodes(system.dimension(), system.graph.number(0))};
  if (end.reflects) {
    if (is_periodic(boundary, true))
      boundary.fail("one end alone cannot be periodic; write periodic for the whole axis");
    return end;
  }
  for (Setting& values : boundary.as_map({"fixed", "derivative"}).items) {
    if (names_variables(values)) values.as_map(system.variables);
  }
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    const std::string& variable = system.variables[i];
    end.held[i] = value_for(boundary.find("fixed"), variable) != nullptr;
    if (end.held[i] != (value_for(boundary.find("derivative"), variable) != nullptr)) continue;
    boundary.fail(fmt::format(
        "{0} gives {1} {2}; each variable needs one of the two, as in {{fixed: {{{1}: 0}}}} or {{derivative: "
        "{{{1}: 0}}}}{3}",
        boundary.title(), variable,
        end.held[i] ? "both a fixed value and a derivative" : "neither a fixed value nor a derivative",
        end.held[i] ? ". For one at each end, write {low: ..., high: ...}" : ""));
  }
  return end;
}

Node read_held_value(Setting& value, System& system, Scope& scope) {
  const Node node = scope.real(value.expression(), value.title());
  if (uses_variables(system, node)) {
    value.fail(value.title() +
               " may use parameters, coordinates and t only; a condition on the field is written with "
               "`derivative`");
  }
  if ((system.graph[node].depends & (on_time | on_noise)) == (on_time | on_noise))
    value.fail(value.title() + " changes with t, so it cannot draw random numbers; draw them in a parameter");
  return node;
}

Node read_derivative(Setting& value, System& system, Scope& scope) {
  const Node node = read_flow_term(value.expression(), value.title(), system.graph, scope);
  for (const std::size_t index : leaves_of(system.field(), system.graph, {node})) {
    const Leaf& leaf = system.field().leaves[index];
    // With finite elements, the values past the variables' own are derivatives.
    const bool is_derivative = leaf.kind == dyn::leaf_value && leaf.index >= std::ssize(system.variables);
    if (leaf.offset == Offset{} && !is_derivative) continue;
    value.fail(value.title() +
               " may use the variables at the boundary, but not their differences or neighbours; solve the "
               "condition for the outward derivative");
  }
  return node;
}

void read_end_values(Setting& boundary, Field::End& end, System& system, Scope& scope) {
  for (std::size_t i = 0; i < system.dimension() && !end.reflects; ++i) {
    Setting& value = *value_for(boundary.find(end.held[i] ? "fixed" : "derivative"), system.variables[i]);
    end.values[i] = (end.held[i] ? read_held_value : read_derivative)(value, system, scope);
    if (!std::isfinite(system.graph.fixed_value(end.values[i]).value_or(0)))
      value.fail(value.title() + " is not a finite number; check for a division by zero");
  }
}

void apply_to_lattice(Setting& section, System& system, Scope& scope) {
  Field& field = system.field();
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    if (field.axes[axis].edge != dyn::edge_constant) continue;
    Setting& boundary = boundary_of(section, field, axis);
    Setting& fixed = *boundary.find("fixed");
    if (names_variables(fixed)) fixed.as_map(system.variables);
    Nodes values;
    for (const std::string& variable : system.variables) {
      Setting& value = names_variables(fixed) ? fixed.require(variable, "0") : fixed;
      values.push_back(scope.fixed(value.expression(), value.title()));
    }
    if (!field.beyond_edge.empty() && field.beyond_edge != values)
      boundary.fail("a lattice's fixed edges must all have the same value");
    field.beyond_edge = values;
  }
}

// A held site starts at its value and has no rate. At a corner, the last axis that holds it gives the value.
void hold_sites(FieldTerms& terms, System& system, std::size_t variable) {
  Field& field = system.field();
  Graph& g = system.graph;
  Node is_held = g.truth(false);
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    for (int end = 0; end < 2 && field.axes[axis].edge != dyn::edge_periodic; ++end) {
      const Field::End& condition = field.axes[axis].ends[end];
      if (!condition.held[variable]) continue;
      const Node at_end = terms.is_from_end(axis, end);
      is_held = g.combine(Op::either, is_held, at_end);
      for (Node* value : {&system.initial[variable], &field.held_state[variable]})
        *value = g.select(at_end, condition.values[variable], *value);
    }
  }
  field.is_free[variable] = g.as_real(g.invert(is_held));
  system.equations[variable] = g.select(is_held, g.number(0), system.equations[variable]);
}

void apply_to_pde(Setting& section, FieldTerms& terms, System& system, Scope& scope) {
  read_boundary_values(section, system, scope);
  try {
    terms.close(system);
  } catch (const Scope::Extension::Refusal& refusal) {
    section.find("boundary")
        ->fail(fmt::format("with this boundary, {}; {}", refusal.problem, refusal.advice));
  }
  for (std::size_t i = 0; i < system.dimension(); ++i) hold_sites(terms, system, i);
}

}  // namespace

void read_boundary_kinds(Setting& section, int axis, System& system) {
  const bool continuous = system.is<Pde>();
  Setting& boundary = boundary_of(section, system.field(), axis);
  Field::Axis& own = system.field().axes[axis];
  if (boundary.kind != Setting::Kind::map && is_periodic(boundary, continuous)) return;
  if (!continuous) {
    own.edge = boundary.kind == Setting::Kind::map ? dyn::edge_constant : dyn::edge_mirror;
    if (has_own_ends(boundary) || boundary.find("derivative") != nullptr)
      boundary.fail(
          "only a PDE has low, high and derivative; a lattice has periodic, reflect and {fixed: 0}");
    if (own.edge == dyn::edge_constant) boundary.as_map({"fixed"}).require("fixed", "0");
    return;
  }
  if (boundary.kind == Setting::Kind::map) boundary.as_map({"fixed", "derivative", "low", "high"});
  if (has_own_ends(boundary)) boundary.as_map({"low", "high"});
  own.edge = dyn::edge_odd;
  for (int end = 0; end < 2; ++end) {
    own.ends[end] = read_end(boundary_at(boundary, end), system);
    if (!own.ends[end].holds_all()) own.edge = dyn::edge_even;
  }
}

void read_boundary_values(Setting& section, System& system, Scope& scope) {
  Field& field = system.field();
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    if (field.axes[axis].edge == dyn::edge_periodic) continue;
    Setting& boundary = boundary_of(section, field, axis);
    std::array<Field::End, 2>& ends = field.axes[axis].ends;
    read_end_values(boundary_at(boundary, 0), ends[0], system, scope);
    if (has_own_ends(boundary)) {
      read_end_values(boundary_at(boundary, 1), ends[1], system, scope);
    } else {
      ends[1] = ends[0];
    }
  }
}

Field::End read_condition(Setting& boundary, System& system, Scope& scope) {
  Field::End end = read_end(boundary, system);
  read_end_values(boundary, end, system, scope);
  return end;
}

void apply_boundaries(Setting& section, FieldTerms& terms, System& system, Scope& scope) {
  Field& field = system.field();
  field.is_free.assign(system.dimension(), system.graph.number(1));
  field.held_state.assign(system.observed.begin(),
                          system.observed.begin() + static_cast<std::ptrdiff_t>(system.dimension()));
  field.continuous ? apply_to_pde(section, terms, system, scope) : apply_to_lattice(section, system, scope);
  field.beyond_edge.resize(system.dimension(), system.graph.number(0));
}

}  // namespace dynscan
