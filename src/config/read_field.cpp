#include "config/read_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/read_agents.hpp"
#include "config/read_boundary.hpp"
#include "config/read_coordinate.hpp"

namespace dynscan {
namespace {

constexpr u64 most_sites = u64{1} << 30;
constexpr u64 longest_axis = u64{1} << 24;  // Indices are exact in single precision.

void read_shape(Setting& section, Field& field) {
  Setting& shape = section.require("shape", "[256, 256]");
  const bool single = shape.kind == Setting::Kind::scalar;
  field.rank = single ? 1 : static_cast<int>(shape.as_list("[256, 256]").items.size());
  if (field.rank < 1 || field.rank > 3) shape.fail("a lattice has 1 to 3 dimensions, as in [256, 256]");
  for (int i = 0; i < field.rank; ++i) {
    Setting& sites = single ? shape : *std::next(shape.items.begin(), i);
    field.axes[field.first_axis() + i] = {std::string(1, "ijk"[i]),
                                          static_cast<int>(sites.count(1, longest_axis))};
  }
  field.cells = static_cast<Field::Cells>(section.get("cells", "real").choice({"real", "int", "bit"}));
}

void read_domain(Setting& section, Scan& scan, Scope& scope) {
  Field& field = scan.system.field();
  const std::string example = "{x: {from: 0, to: 100, sites: 256}}";
  Setting& domain = section.require("domain", example).as_open_map(example, true);
  field.rank = static_cast<int>(domain.items.size());
  if (field.rank < 1 || field.rank > 2)
    domain.fail("a PDE's domain has 1 or 2 dimensions, as in " + example +
                "; with `elements`, it may have 3");
  int index = field.first_axis();
  for (Setting& entry : domain.items) read_coordinate(section, entry, index++, 5, scan, scope);
}

void read_block_rule(Setting& margolus, FieldTerms& terms, System& system, Scope& scope) {
  Field& field = system.field();
  margolus.as_map({"equations", "repeat"});
  field.block_passes = margolus.get("repeat", "1").count(1, 1'000'000);
  Setting& equations = margolus.require("equations", "{c: 'c[1,1]'}").as_map(system.variables);
  terms.in_block_rule = true;
  scope.forget_terms();
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    Setting* rule = equations.find(system.variables[i]);
    field.block_rule.push_back(
        rule != nullptr ? scope.real(rule->expression(), "the block rule for " + system.variables[i])
                        : system.observed[i]);
    if (system.circumferences[i] != no_node)
      field.block_rule[i] = system.graph.call(Op::mod, field.block_rule[i], system.circumferences[i]);
  }
  terms.in_block_rule = false;
  scope.forget_terms();
}

}  // namespace

FieldTerms& read_geometry(Setting& section, Scan& scan, Scope& scope) {
  System& system = scan.system;
  Field& field = system.field();
  field.continuous ? read_domain(section, scan, scope) : read_shape(section, field);
  for (int axis = field.first_axis(); axis < 3 && !field.continuous; ++axis)
    read_boundary_kinds(section, axis, system);
  if (1.0 * field.axes[0].sites * field.axes[1].sites * field.axes[2].sites > most_sites ||
      field.padded_sites() > most_sites)
    section.fail(fmt::format("a field may have {} sites, with its rows rounded up to multiples of 32",
                             grouped(most_sites)));
  // Agents add a variable, which counts them.
  Setting* agents = section.find("agents");
  auto terms =
      std::make_unique<FieldTerms>(field, system.graph, system.dimension() + (agents != nullptr ? 1 : 0));
  FieldTerms& kept = *terms;
  scope.extend(std::move(terms));
  if (agents != nullptr) declare_agents(*agents, kept, system, scope);
  return kept;
}

void complete_field(Setting& section, FieldTerms& terms, Scan& scan, Scope& scope) {
  System& system = scan.system;
  Field& field = system.field();
  if (Setting* margolus = section.find("margolus")) read_block_rule(*margolus, terms, system, scope);
  apply_boundaries(section, terms, system, scope);
  for (Nodes* values : {&system.initial, &system.equations, &field.block_rule, &field.beyond_edge}) {
    for (Node& value : *values) value = as_cell(field, system.graph, value);
  }
  if (Setting* agents = section.find("agents")) read_agents(*agents, terms, scan, scope);
}

}  // namespace dynscan
