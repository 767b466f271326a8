#include "config/config.hpp"

#include <fmt/core.h>

#include "config/read_axes.hpp"
#include "config/read_orbit.hpp"
#include "config/read_system.hpp"
#include "config/text_file.hpp"
#include "config/yaml.hpp"
#include "scan/flow_plan.hpp"
#include "scan/planner.hpp"

namespace dynscan {
namespace {

constexpr u64 largest_config = 16'000'000;
constexpr u64 largest_table = 1'000'000'000;

// A misspelt --set would declare a new parameter, and leave the one that was meant as it is.
void check_added_parameters(const Setting& system, const Scope& scope) {
  const Setting& parameters = *system.find("parameters");
  Names declared;
  for (const Setting& entry : parameters.items) {
    if (!entry.added_by_override) declared.push_back(entry.key.value);
  }
  for (const Setting& entry : parameters.items) {
    if (!entry.added_by_override || scope.is_used(entry.key.value)) continue;
    entry.fail_at_key(fmt::format("the system has no parameter '{}'; {}", entry.key.value,
                                  suggest(entry.key.value, declared)));
  }
}

Scan read_scan(Setting root, const FileReader& read) {
  if (root.kind == Setting::Kind::empty)
    root.fail("the config is empty; it needs system, orbit and analysis");
  root.as_map({"system", "scan", "orbit", "section", "analysis", "precision", "seed", "output"});
  root.erase("output");
  Scan scan;
  Scope scope(scan.system.graph);
  Setting& system = root.require("system", "{type: map, state: {x: 0.5}, equations: {x: 4*x*(1 - x)}}");
  declare_system(system, scan.system, scope);
  scan.single_precision = root.get("precision", "double").choice({"double", "single"}) == 1;
  scan.seed = root.get("seed", "0").count(0, ~u64{0});
  Setting& axes = root.get("scan", "");
  read_axes(axes, read, scan);
  read_system(system, scan.axes, scan.system, scope);
  read_orbit(root, scan, scope);
  plan_analyses(root.require("analysis", "{period: {}}"), scan, scope);
  if (scan.system.flow) plan_flow(scan);
  check_added_parameters(system, scope);
  scope.check_declarations();
  check_axes_against_results(axes, scan);
  scan.resolved = std::move(root);
  return scan;
}

}  // namespace

Config load_config(const Path& path, const Names& overrides) {
  if (path.extension() == ".h5") {
    throw InputError(fmt::format("{0} is an output, not a config; to go on with it, use: dynscan resume {0}",
                                 path.string()));
  }
  const Bytes bytes = read_input(path, largest_config);
  Setting root = parse_yaml(decode_text(path.string(), bytes));
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  const Setting* named = root.kind == Setting::Kind::map ? root.find("output") : nullptr;
  Path output = named != nullptr ? Path(named->word().value) : path.filename().replace_extension(".h5");
  const auto read = [&](const Text& name) {
    return read_input(folder_of(path) / name.value, largest_table, name.whole());
  };
  return {read_scan(std::move(root), read), std::move(output)};
}

StoredScan to_stored(const Scan& scan) { return {to_yaml(scan.resolved), scan.files}; }

Scan from_stored(const StoredScan& stored, const std::string& name) {
  return read_scan(parse_yaml(decode_text(name, stored.yaml)), [&](const Text& file) {
    if (!stored.files.contains(file.value))
      throw InputError(file.whole(), "this file is not stored with the config");
    return stored.files.at(file.value);
  });
}

}  // namespace dynscan
