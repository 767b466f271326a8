#include "config/read_scan.hpp"

#include <fmt/core.h>

#include "config/read_flow_map.hpp"
#include "config/read_reduce.hpp"
#include "config/read_refine.hpp"
#include "config/read_samples.hpp"
#include "config/read_system.hpp"
#include "config/read_tna.hpp"
#include "data/plan_data.hpp"
#include "kinds/kinds.hpp"
#include "scan/planner.hpp"

namespace dynscan {
namespace {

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

void read_gnuplot_files(Setting& files, Scan& scan) {
  if (!scan.reductions.empty())
    files.fail(
        "these files have no layout for reduced results; write them with dynscan export --format gnuplot");
  Names contents;
  for (const Result& result : scan.results) {
    if (result.role == Result::Role::data) contents.push_back(result.name);
  }
  if (index_of(contents, "period") && index_of(contents, "last_states"))
    contents.insert(contents.end(), {"periodic_states", "acyclic_states"});
  for (const Setting& file : files.as_map(contents).items) {
    const std::string& name = text_file_name(file);
    using Points = GnuplotFile::Points;
    const Points points = file.key.value == "periodic_states"  ? Points::periodic
                          : file.key.value == "acyclic_states" ? Points::acyclic
                                                               : Points::all;
    scan.gnuplot_files.push_back({name, points == Points::all ? file.key.value : "last_states", points});
  }
}

void read_arithmetic(Setting& root, Scan& scan) {
  scan.single_precision = root.get("precision", "double").choice({"double", "single"}) == 1;
  scan.seed = root.get("seed", "0").count(0, ~u64{0});
}

void read_scan_of_flow_map(Setting& root, Setting& system, const FileReader& read, Scan& scan, Scope& scope) {
  read_arithmetic(root, scan);
  // The files may take a while, so a mistake in the rest should show first.
  scan.system.kind = FlowMap{};
  read_orbit(root, scan, scope);
  read_flow_map(root, read, scan);
  plan_analyses(root.require("analysis", "{ftle: {}}"), scan, scope);
  plan_stepper(system, scan);
}

void read_scan_of_equations(Setting& root, Setting& system, const FileReader& read, Scan& scan,
                            Scope& scope) {
  declare_system(system, root.find("orbit"), scan.system, scope);
  read_arithmetic(root, scan);
  Setting& axes = root.get("scan", "");
  read_axes(axes, read, scan);
  Setting* reduce = root.find("reduce");
  if (reduce != nullptr) read_reduced_axes(*reduce, scan);
  read_system(system, read, scan, scope);
  read_orbit(root, scan, scope);
  plan_analyses(root.require("analysis", "{period: {}}"), scan, scope);

  check_added_parameters(system, scope);
  scope.check_declarations();

  for (const std::string& name : scan.system.parameters)
    scan.system.parameter_values.push_back(scope.parameter(name));
  plan_gridded_data(system, read, scan);
  plan_faults(scan);
  plan_stepper(system, scan);
  if (reduce != nullptr) plan_reductions(*reduce, scan);
  check_realisations_differ(scan);
  check_axes_against_results(axes, scan);
  if (Setting* files = root.find("gnuplot"))
    files->find("layout") != nullptr ? read_tna_files(root, scan) : read_gnuplot_files(*files, scan);
}

}  // namespace

Scan read_scan(Setting root, const FileReader& read) {
  if (root.kind == Setting::Kind::empty)
    root.fail("the config is empty; it needs system, orbit and analysis");
  root.as_map({"system", "scan", "orbit", "section", "analysis", "reduce", "refine", "precision", "seed",
               "output", "gnuplot"});
  root.erase("output");
  Scan scan;
  Scope scope(scan.system.graph);
  Setting& system = root.require("system", "{type: map, state: {x: 0.5}, equations: {x: 4*x*(1 - x)}}");
  (is_flow_map(system) ? read_scan_of_flow_map : read_scan_of_equations)(root, system, read, scan, scope);
  if (Setting* refine = root.find("refine")) read_refine(*refine, *root.find("analysis"), scan);
  scan.resolved = std::move(root);
  return scan;
}

}  // namespace dynscan
