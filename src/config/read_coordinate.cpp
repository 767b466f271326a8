#include "config/read_coordinate.hpp"

#include <fmt/core.h>

#include "config/read_boundary.hpp"
#include "kinds/clock.hpp"

namespace dynscan {

void read_coordinate(Setting& section, Setting& entry, int index, u64 least_sites, Scan& scan, Scope& scope) {
  constexpr u64 most_sites = u64{1} << 24;  // Indices are exact in single precision.
  Graph& g = scan.system.graph;
  const std::string& name = entry.key.value;
  if (name.size() != 1 || !is_name(name) || name == "t" || name == "_")
    entry.fail_at_key("a coordinate's name is one letter other than t, as it is written in u_xx");
  if (index_of(scan.system.variables, name) || index_of(scan.system.parameters, name))
    entry.fail_at_key(fmt::format("'{}' is also a variable or a parameter; rename one", name));
  entry.as_map({"from", "to", "sites"});
  Field::Axis& axis = scan.system.field().axes[index];
  axis = {name, static_cast<int>(entry.require("sites", "256").count(least_sites, most_sites))};
  read_boundary_kinds(section, index, scan.system);
  axis.from = read_time(entry.get("from", "0"), scan, scope);
  axis.to = read_time(entry.require("to", "100"), scan, scope);
  axis.spacing = g.divide(g.parameter(g.subtract(axis.to, axis.from)), g.number(axis.intervals()));
  axis.from = g.parameter(axis.from);
  if (g.fixed_value(axis.spacing).value_or(1) <= 0)
    entry.fail(entry.title() + " is empty; `to` must be above `from`");
}

}  // namespace dynscan
