#include "kinds/kinds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>

#include "kernels/orbit/system.hpp"
#include "kinds/history.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

using SystemKeys = dyn::SystemKeys;

void plan_layout(Scan& scan) {
  KernelSettings& settings = scan.plan.stepper;
  settings.set(SystemKeys::inputs, std::max<std::size_t>(scan.inputs(), 1));
  settings.set(SystemKeys::carried, scan.layout.line_points > 1);
  settings.set(SystemKeys::line_points, scan.layout.line_points);
  settings.set(SystemKeys::bundle_points, scan.layout.bundle_points);
  settings.set(SystemKeys::accumulator_words, scan.accumulator_words);
  settings.set(SystemKeys::scratch_words, scan.scratch_words);
  settings.set(SystemKeys::status_result, scan.result_index("status"));
  settings.set(SystemKeys::bundle_status_result, scan.result_index("bundle_status"));
}

void plan_system(Scan& scan) {
  System& system = scan.system;
  KernelSettings& settings = scan.plan.stepper;
  settings.set(SystemKeys::dimension, system.dimension());
  settings.set(SystemKeys::observables, system.observables.size());
  settings.set(SystemKeys::is_flow, system.is<Ode>());
  settings.set(SystemKeys::steps, system.has_steps() ? system.steps().count : 0);
  settings.set(SystemKeys::bound, scan.bound);
  settings.set(SystemKeys::step_cost, scan.plan.step_cost);
  const unsigned depends = system.graph.depends(system.equations) | system.graph.depends(system.observed);
  const bool remembers = (system.source && (system.source->has_memory || system.source->uses_time)) ||
                         !delays_in_use(scan).empty();
  settings.set(SystemKeys::noises, system.noises.size());
  settings.set(SystemKeys::autonomous, (depends & (on_time | on_noise)) == 0 && !remembers);
  settings.set(SystemKeys::has_source, system.source.has_value());
  if (system.source) {
    // An array cannot be empty.
    const Nodes parameters = system.parameters.empty() ? Nodes{system.observed[0]} : system.parameter_values;
    settings.set(SystemKeys::source_parameter_count, parameters.size());
    settings.set(SystemKeys::source_parameters, parameters);
  }
  Integers angles;
  Nodes circumferences;
  for (const Node circumference : system.circumferences) {
    angles.push_back(circumference != no_node ? 1 : 0);
    circumferences.push_back(circumference != no_node ? circumference : system.graph.number(1));
  }
  settings.set(SystemKeys::is_angle, angles);
  settings.set(SystemKeys::initial, system.initial);
  settings.set(SystemKeys::step, system.equations);
  settings.set(SystemKeys::observe, system.observed);
  settings.set(SystemKeys::circumferences, circumferences);
}

// A series would run straight through a table's kinks.
void refuse_tables_in_series(const Setting& section, const System& system) {
  if (!system.is<Ode>() || system.ode().method != Ode::Method::taylor) return;
  for (const Node node : system.graph.needed_by(system.equations)) {
    const Term& term = system.graph[node];
    if (term.op != Op::table || (term.depends & on_orbit) == 0) continue;
    section.find("data")
        ->find(term.array->name)
        ->fail_at_key(
            fmt::format("taylor needs smooth equations, but the table {} has kinks; use orbit.method: tsit5",
                        term.array->name));
  }
}

}  // namespace

void read_orbit(Setting& root, Scan& scan, Scope& scope) {
  Setting& orbit = root.require("orbit", scan.system.has_steps() ? "{steps: 10000}" : "{time: 100}");
  std::visit(
      [&](auto& kind) {
        read_orbit(kind, {orbit, root.find("section"), scan, scope});
      },
      scan.system.kind);
  if (scan.system.is<FlowMap>()) return;
  scan.bound = std::min<double>(orbit.get("bound", "1e10").positive_number(),
                                scan.single_precision ? FLT_MAX : DBL_MAX);
  // Beyond this, whole numbers are not exact, or do not fit a result.
  if (scan.system.is<Lattice>() && scan.system.field().cells == Field::Cells::integer)
    scan.bound = std::min(scan.bound, scan.single_precision ? 0x1p24 : 0x1p31 - 1);
}

void set_begin(KernelPart& part, Setting* transient, std::optional<u64> last, Scan& scan, Scope& scope) {
  std::visit(
      [&](const auto& kind) {
        set_begin(kind, {part, transient, last, scan, scope});
      },
      scan.system.kind);
}

void plan_stepper(const Setting& section, Scan& scan) {
  Plan& plan = scan.plan;
  plan.step_cost = scan.system.graph.cost(scan.system.equations);
  plan.registers = static_cast<int>(2 * scan.system.dimension() + scan.inputs());
  for (const KernelPart& part : plan.parts) {
    plan.step_cost += part.cost;
    plan.registers += part.registers;
  }
  refuse_tables_in_series(section, scan.system);
  std::visit([&](const auto& kind) { plan_stepper(kind, section, scan); }, scan.system.kind);
  plan_history(section, scan);
  if (!scan.system.graph.arrays().empty()) plan.headers.emplace_back("lookup.hpp");
  plan_system(scan);
  plan_layout(scan);
}

}  // namespace dynscan
