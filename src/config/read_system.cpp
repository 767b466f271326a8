#include "config/read_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/read_data.hpp"
#include "config/read_elements.hpp"
#include "config/read_field.hpp"
#include "config/read_history.hpp"
#include "config/read_initial_state.hpp"
#include "config/read_network.hpp"
#include "config/read_sphere.hpp"
#include "config/text_file.hpp"
#include "scan/planner.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_names = 10'000;
constexpr std::size_t most_field_variables = 32;

std::size_t variable_named_by(const Setting& entry, const Setting& holder, const System& system) {
  const auto index = index_of(system.variables, entry.key.value);
  if (!index) {
    entry.fail_at_key(fmt::format("'{}' in {} is not a variable of system.state; {}", entry.key.value,
                                  holder.title(), suggest(entry.key.value, system.variables)));
  }
  return *index;
}

Node read_term(const Text& text, const std::string& what, System& system, Scope& scope) {
  if (!system.has_rates()) return scope.real(text, what);
  if (!system.is_field() || !system.field().network) return read_flow_term(text, what, system.graph, scope);
  const Node term = scope.real(text, what);
  if ((system.graph[term].depends & on_noise) == 0) return term;
  const auto [problem, advice] = noise_in_a_flow();
  throw InputError(text.whole(), fmt::format("{} in {}; {}", problem, what, advice));
}

// Returns the scanned initial values, and no_node for the others.
Nodes bind_axes(const std::vector<Axis>& axes, System& system, Scope& scope) {
  Nodes scanned(system.dimension(), no_node);
  int inputs = 0;
  for (const Axis& axis : axes) {
    for (const std::string& target : axis.targets) {
      const Node input = system.graph.leaf(Op::input, inputs++);
      if (const auto variable = index_of(system.variables, target)) {
        scanned[*variable] = input;
      } else {
        scope.scan_parameter(target, input);
      }
    }
  }
  return scanned;
}

void read_equations(Setting& equations, System& system, Scope& scope) {
  equations.as_open_map("{x: r*x*(1 - x)}", false);
  for (const Setting& entry : equations.items) variable_named_by(entry, equations, system);
  for (const std::string& variable : system.variables) {
    Setting* equation = equations.find(variable);
    if (equation == nullptr) {
      equations.fail(fmt::format(
          "the variable {0} has no equation; add one, as in {0}: ..., or make {0} a parameter", variable));
    }
    system.equations.push_back(
        read_term(equation->expression(), "the equation for " + variable, system, scope));
  }
}

void read_source(Setting& section, const FileReader& read, Scan& scan) {
  System& system = scan.system;
  if (const Setting* equations = section.find("equations"))
    equations->fail_at_key("system.source stands in for the equations; remove one of the two");
  const Text& name = section.find("source")->word();
  const std::string_view bytes = (scan.files[name.value] = read(name, largest_config)).bytes();
  system.source = read_c_system(decode_text(name.value, bytes),
                                {system.dimension(), system.parameters.size(), scan.single_precision,
                                 system.is<Ode>(), index_of(system.parameters, "step_size")});
  section.find("parameters")->ordered = true;
  for (std::size_t i = 0; i < system.dimension(); ++i)
    system.equations.push_back(system.graph.leaf(Op::source, static_cast<int>(i)));
}

void read_angles(Setting& section, System& system, Scope& scope) {
  system.circumferences.assign(system.dimension(), no_node);
  Setting* periodic = section.find("periodic");
  if (periodic == nullptr) return;
  for (Setting& entry : periodic->as_open_map("{theta: 2*pi}", false).items) {
    const std::size_t variable = variable_named_by(entry, *periodic, system);
    const std::string what = "the period of " + entry.key.value;
    const Node circumference = scope.fixed(entry.expression(), what);
    const double value = system.graph.number_of(circumference).value_or(1);
    if (!(value > 0) || !std::isfinite(value)) entry.fail(what + " must be greater than 0, as in 2*pi");
    system.circumferences[variable] = circumference;
    system.initial[variable] = system.graph.call(Op::mod, system.initial[variable], circumference);
    if (system.is<Pde>() && !system.field().network)
      periodic->fail_at_key("a PDE's differences would jump where an angle wraps; leave the angle unwrapped");
    if (!system.has_rates())
      system.equations[variable] = system.graph.call(Op::mod, system.equations[variable], circumference);
  }
}

void read_recorded(Setting& section, System& system, Scope& scope) {
  system.observables = system.variables;
  for (std::size_t i = 0; i < system.dimension(); ++i)
    system.observed.push_back(system.graph.leaf(Op::state, static_cast<int>(i)));
  Setting* record = section.find("record");
  if (record == nullptr) return;
  for (const Setting& entry : record->as_list("[energy]").items) {
    const Text& name = entry.word();
    if (!is_name(name.value)) entry.fail("system.record takes names; give the term one under `define`");
    if (index_of(system.observables, name.value))
      entry.fail(fmt::format("{} is recorded already; remove it here", name.value));
    system.observed.push_back(read_term(name, "system.record", system, scope));
    system.observables.push_back(name.value);
  }
}

void read_events(Setting& section, System& system, Scope& scope) {
  Setting* events = section.find("events");
  if (events == nullptr) return;
  for (Setting& entry : events->as_list("[{zero: v - 1, direction: up, set: {v: 0}}]").items) {
    entry.as_map({"zero", "direction", "set"});
    Event event{read_zero(entry, system, scope), read_direction(entry),
                Nodes(system.observed.begin(),
                      system.observed.begin() + static_cast<std::ptrdiff_t>(system.dimension()))};
    Setting& set = entry.require("set", "{v: 0}").as_open_map("{v: 0}", false);
    for (Setting& change : set.items) {
      event.reset[variable_named_by(change, set, system)] =
          read_term(change.expression(), change.title(), system, scope);
    }
    system.ode().events.push_back(std::move(event));
  }
}

Setting& declarations(Setting& holder, std::string_view example, bool ordered) {
  holder.as_open_map(example, ordered);
  if (holder.items.size() > most_names)
    holder.fail(fmt::format("{} may hold {} names", holder.title(), grouped(most_names)));
  return holder;
}

}  // namespace

void declare_system(Setting& section, const Setting* orbit, System& system, Scope& scope) {
  const Setting* named = section.kind == Setting::Kind::map ? section.find("type") : nullptr;
  const std::string type = named != nullptr ? named->text.value : "";
  Names keys{"type", "state", "parameters", "define", "equations", "periodic", "record", "data"};
  const Names own = type == "lattice"   ? Names{"shape", "boundary", "cells", "margolus", "agents"}
                    : type == "pde"     ? Names{"domain", "boundary", "stabilise"}
                    : type == "network" ? Names{"nodes", "sums"}
                                        : Names{"source", "events", "history", "wiener", "sphere"};
  keys.insert(keys.end(), own.begin(), own.end());
  if (named != nullptr) named->choice({"map", "ode", "lattice", "pde", "network", "flowmap"});
  if (type == "network") system.kind = network_kind(section, orbit);
  section.as_map(keys).require("type", "map");
  if (type == "ode") system.kind = Ode{};
  if (type == "lattice") system.kind = Lattice{};
  if (type == "pde") system.kind = pde_kind(section);
  if (Setting* events = section.find("events"); events != nullptr && !system.is<Ode>()) {
    events->fail_at_key(
        "only an ODE has events; in a map, write the reset into the equations with if(c, a, b)");
  }

  Setting& state = declarations(section.require("state", "{x: 0.5}"), "{x: 0.5}", true);
  if (state.items.empty())
    state.fail("system.state is empty; name each variable with its initial value, as in {x: 0.5}");
  for (const Setting& entry : state.items) {
    scope.declare_variable(entry.key, static_cast<int>(system.dimension()));
    system.variables.push_back(entry.key.value);
  }
  for (Setting& entry : declarations(section.get("parameters", ""), "{r: 3.5}", false).items) {
    scope.declare_parameter(entry.key, entry.expression());
    system.parameters.push_back(entry.key.value);
  }
  for (Setting& entry : declarations(section.get("define", ""), "{square: x^2}", false).items) {
    scope.declare_definition(entry.key, entry.expression());
  }
  declare_delays_and_noises(section, system, scope);
  scope.provide("t", system.graph.leaf(Op::time));
  if (!system.has_rates()) scope.provide("n", system.graph.leaf(Op::time));
}

void read_system(Setting& section, const FileReader& read, Scan& scan, Scope& scope) {
  System& system = scan.system;
  const Nodes scanned = bind_axes(scan.axes, system, scope);
  read_data(section, read, scan, scope);
  if (system.is_field() && system.dimension() > most_field_variables)
    section.find("state")->fail(fmt::format("a field may have {} variables", most_field_variables));
  NetworkTerms* network =
      system.is_field() && system.field().network ? &read_nodes(section, scan, scope) : nullptr;
  ElementTerms* on_mesh = system.elements() != nullptr ? &read_elements(section, read, scan, scope) : nullptr;
  FieldTerms* terms = system.is_field() && network == nullptr && on_mesh == nullptr
                          ? &read_geometry(section, scan, scope)
                          : nullptr;
  FieldLeaves* leaves = terms != nullptr ? terms : static_cast<FieldLeaves*>(network);
  if (section.find("source") != nullptr) {
    read_source(section, read, scan);
  } else if ((section.find("margolus") != nullptr || section.find("agents") != nullptr) &&
             section.find("equations") == nullptr) {
    system.field().has_site_rule = false;
    for (std::size_t i = 0; i < system.dimension(); ++i)
      system.equations.push_back(system.graph.leaf(Op::state, static_cast<int>(i)));
  } else {
    read_equations(section.require("equations", "{x: r*x*(1 - x)}"), system, scope);
  }
  read_sphere(section, system, scope);
  read_initial_state(*section.find("state"), scanned, leaves, read, scan, scope);
  read_angles(section, system, scope);
  read_recorded(section, system, scope);
  if (terms != nullptr) complete_field(section, *terms, scan, scope);
  if (on_mesh != nullptr) complete_elements(section, *on_mesh, scan, scope);
  if (network != nullptr) complete_network(*network, system);
  if (system.is<Ode>()) read_events(section, system, scope);
  read_history(section, system, scope);
}

bool uses_variables(const System& system, Node term) {
  if (!system.is_field()) return (system.graph[term].depends & on_state) != 0;
  const std::vector<std::size_t> leaves = leaves_of(system.field(), system.graph, {term});
  return std::any_of(leaves.begin(), leaves.end(), [&](std::size_t index) {
    const Leaf& leaf = system.field().leaves[index];
    return leaf.kind != dyn::leaf_running && moves(system.field(), leaf);
  });
}

Node read_zero(Setting& holder, System& system, Scope& scope) {
  Setting& zero = holder.require("zero", "x - 1");
  const Node node = read_flow_term(zero.expression(), zero.title(), system.graph, scope);
  const Term term = system.graph[node];
  if (term.op == Op::select && system.graph.number_of(term.operands[1]) == 1.0 &&
      system.graph.number_of(term.operands[2]) == 0.0) {
    zero.fail(zero.title() + " is a condition; write the term that passes through 0, as in x - 1 for x > 1");
  }
  for (const Node part : system.graph.needed_by({node})) {
    const Term& inner = system.graph[part];
    if (inner.op < Op::sign || inner.op > Op::mod || (inner.depends & on_orbit) == 0) continue;
    zero.fail(
        fmt::format("{} uses {}, whose jumps would pass for zeros; write a continuous term, as in "
                    "sin(2*pi*t) for mod(t, 1)",
                    zero.title(), find_builtin(inner.op)->name));
  }
  if ((term.depends & on_orbit) == 0) zero.fail(zero.title() + " never changes; it must use a variable or t");
  return node;
}

int read_direction(Setting& holder) {
  return static_cast<int>(holder.get("direction", "both").choice({"down", "both", "up"})) - 1;
}

}  // namespace dynscan
