#include "config/read_initial_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/pattern.hpp"
#include "config/read_scatter.hpp"
#include "config/read_system.hpp"

namespace dynscan {
namespace {

// Puts each variable's initial value in place of its name in the others'.
void resolve_initial_values(Setting& state, System& system) {
  Graph& g = system.graph;
  const auto variable_of = [&](Node node) -> std::optional<std::size_t> {
    const auto index = static_cast<std::size_t>(g[node].index);
    return g[node].op == Op::state && index < system.dimension() ? std::optional(index) : std::nullopt;
  };
  const auto first_used = [&](std::size_t user,
                              const std::vector<bool>& among) -> std::optional<std::size_t> {
    if ((g[system.initial[user]].depends & on_state) == 0) return std::nullopt;
    for (const Node node : g.needed_by({system.initial[user]})) {
      if (const auto used = variable_of(node); used && among[*used]) return used;
    }
    return std::nullopt;
  };
  std::vector<bool> unresolved(system.dimension(), true);
  for (std::size_t first = 0; first < system.dimension(); ++first) {
    for (std::vector<std::size_t> path{first}; unresolved[first];) {
      const std::size_t user = path.back();
      if (const auto used = first_used(user, unresolved)) {
        Names cycle;
        for (auto at = std::find(path.begin(), path.end(), *used); at != path.end(); ++at)
          cycle.push_back(system.variables[*at]);
        if (!cycle.empty()) {
          state.find(cycle[0])->fail(fmt::format(
              "cyclic initial values: {} -> {}; give one of them a value that does not use the others",
              join(cycle, " -> "), cycle[0]));
        }
        path.push_back(*used);
        continue;
      }
      system.initial[user] = g.substituted({system.initial[user]}, [&](Node node) {
        const auto used = variable_of(node);
        return used ? std::optional(system.initial[*used]) : std::nullopt;
      })[0];
      unresolved[user] = false;
      path.pop_back();
    }
  }
}

// The start of each variable that is an array or is scattered, and no_node for the others.
Nodes read_patterns(Setting& state, FieldLeaves* terms, const FileReader& read, Scan& scan, Scope& scope) {
  Nodes leaves;
  for (Setting& entry : state.items) {
    // c ? a : b looks like a map too.
    const bool array = terms != nullptr && !entry.items.empty() &&
                       entry.items.front().key.value.find('?') == std::string::npos;
    leaves.push_back(no_node);
    if (!array) continue;
    if (entry.find("scatter") != nullptr) {
      leaves.back() = read_scatter(entry, static_cast<int>(leaves.size()), *terms, scan, scope);
      continue;
    }
    std::vector<Pattern>& patterns = scan.system.field().patterns;
    leaves.back() = terms->leaf({dyn::leaf_pattern, static_cast<int>(patterns.size())});
    patterns.push_back(read_pattern(entry, scan.system.field(), read, scan.files));
  }
  return leaves;
}

}  // namespace

void read_initial_state(Setting& state, const Nodes& scanned, FieldLeaves* leaves, const FileReader& read,
                        Scan& scan, Scope& scope) {
  System& system = scan.system;
  const Nodes patterns = read_patterns(state, leaves, read, scan, scope);
  for (Setting& entry : state.items) {
    const std::string what = "the initial value of " + entry.key.value;
    const Node pattern = patterns[system.initial.size()];
    const Node own = pattern != no_node ? pattern : scope.real(entry.expression(), what);
    if (!std::isfinite(system.graph.number_of(own).value_or(0))) {
      entry.fail(what + " is not a finite number; check for a division by zero");
    }
    const Node input = scanned[system.initial.size()];
    // A boundary that holds the same number must not merge with it, or the scan's shape would depend on that.
    const bool kept_apart = system.is<Pde>() && system.graph.number_of(own);
    system.initial.push_back(input != no_node ? input : kept_apart ? system.graph.parameter(own) : own);
  }
  resolve_initial_values(state, system);
  auto initial = system.initial.begin();
  for (const Setting& entry : state.items) {
    if (!uses_variables(system, *initial++)) continue;
    if (!system.is_field())
      entry.fail("an initial value cannot use a delay or a white noise; for a random start, use normal()");
    entry.fail(fmt::format(
        "the initial value of {} uses other sites; it may use the other variables at its own site only",
        entry.key.value));
  }
}

}  // namespace dynscan
