// A field's last states and snapshots, and those of its agents.
#include "kernels/analyses/field/records.hpp"

#include "kinds/elements.hpp"
#include "model/agents.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// A PDE's sites have their coordinates, unless those change within the scan.
std::vector<Dimension> field_dimensions(Dimension first, Setting& options, const Planner& planner) {
  const Field& field = planner.scan.system.field();
  const Graph& g = planner.scan.system.graph;
  std::vector<Dimension> dimensions{std::move(first)};
  for (int index = field.first_axis(); index < 3; ++index) {
    const Field::Axis& axis = field.axes[index];
    dimensions.push_back({.name = axis.name, .size = static_cast<u64>(axis.sites), .role = "site"});
    if (planner.scan.system.elements() != nullptr) dimensions.back().role = "mesh";
    // Another result may have all nodes, so the dimension needs a name of its own.
    if (Setting* nodes = options.find("nodes"))
      dimensions.back() = {
          .name = dimensions[0].name + "_node", .size = nodes->count(1, field.sites()), .role = "site"};
    if (axis.from == no_node || g.depends({axis.from, axis.to}) != 0) continue;
    dimensions.back().range = {*g.fixed_value(axis.from), *g.fixed_value(axis.to)};
    dimensions.back().intervals = static_cast<u64>(axis.intervals());
  }
  dimensions.push_back(planner.variable_dimension());
  return dimensions;
}

// A network can store its first `nodes` alone, which is enough for a term that all of them share.
void read_record_keys(Setting& options, const Planner& planner) {
  options.as_map(planner.scan.system.field().network ? Names{"count", "transient", "nodes"}
                                                     : Names{"count", "transient"});
}

// Whole numbers have no NaN, so they are stored as such only if none can be missing.
void plan_records(KernelPart part, Result values, Result times, bool all_exist, Planner& planner) {
  const System& system = planner.scan.system;
  const bool of_agents = values.dimensions[1].name == "agent";
  const Field::Cells cells = all_exist && !of_agents && system.observables == system.variables
                                 ? system.field().cells
                                 : Field::Cells::real;
  values.type = cells == Field::Cells::bit       ? ValueType::u8
                : cells == Field::Cells::integer ? ValueType::i32
                                                 : planner.scan.real_type();
  times.dimensions = {values.dimensions[0]};
  part.settings.set(dyn::FieldRecordKeys::count, values.dimensions[0].size);
  part.settings.set(dyn::FieldRecordKeys::of_agents, of_agents);
  part.settings.set(dyn::FieldRecordKeys::width, values.dimensions.back().size);
  part.settings.set(dyn::FieldRecordKeys::sites,
                    system.field().network || of_agents ? values.dimensions[1].size : system.field().sites());
  part.settings.set(dyn::FieldRecordKeys::stored_bytes, values.value_bytes());
  part.settings.set(dyn::FieldRecordKeys::whole_numbers, cells != Field::Cells::real);
  part.settings.set(dyn::FieldRecordKeys::values_result, planner.add_result(values));
  part.settings.set(dyn::FieldRecordKeys::times_result,
                    times.name.empty() ? no_result : planner.add_result(times));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace

void plan_field_last_states(Setting& options, Planner& planner) {
  const Scan& scan = planner.scan;
  read_record_keys(options, planner);
  const u64 count = options.get("count", "1").count(1, longest_sequence);
  KernelPart part{.type = "FieldRecords", .header = "field/records.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldRecordKeys::spread, false);
  const bool lattice = !scan.system.is<Pde>();
  const Graph& g = scan.system.graph;
  const bool all_exist =
      lattice && static_cast<double>(count - 1) * *g.number_of(scan.system.times().interval) <
                     static_cast<double>(scan.system.steps().count) - static_cast<double>(part.begin.step);
  Result states = last_states_result("the last measured fields, oldest first", scan.system);
  states.dimensions = field_dimensions({.name = "sample", .size = count, .role = "time"}, options, planner);
  plan_records(part, states, lattice || is_steady(scan.system) ? Result{} : last_times_result(), all_exist,
               planner);
}

void plan_field_last_agents(Setting& options, Planner& planner) {
  const Field& field = planner.scan.system.field();
  if (!field.agents) options.fail_at_key("last_agents is for a lattice with system.agents");
  options.as_map({"count", "transient"});
  const u64 count = options.get("count", "1").count(1, longest_sequence);
  KernelPart part{.type = "FieldRecords", .header = "field/records.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldRecordKeys::spread, false);
  Names columns;
  for (int axis = field.first_axis(); axis < 3; ++axis) columns.push_back(field.axes[axis].name);
  columns.insert(columns.end(), field.agents->values.begin(), field.agents->values.end());
  plan_records(
      part,
      {.name = "last_agents",
       .description = "each agent's site and values at the last measured samples, oldest first",
       .meaning = {.long_name = "agents", .plot = "states"},
       .dimensions =
           {{.name = "agent_sample", .size = count, .role = "time"},
            {.name = "agent", .size = field.agents->most, .role = "site"},
            {.name = "agent_value", .size = columns.size(), .role = "component", .labels = columns}}},
      {}, false, planner);
}

void plan_field_snapshots(Setting& options, Planner& planner) {
  read_record_keys(options, planner);
  const u64 count = options.get("count", "100").count(1, longest_sequence);
  KernelPart part{.type = "FieldRecords", .header = "field/records.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldRecordKeys::spread, true);
  plan_records(
      part,
      {.name = "snapshots",
       .description = "fields from the transient's end to the orbit's",
       .meaning = {.long_name = "snapshots", .plot = "states", .ancillary = "snapshot_times"},
       .dimensions = field_dimensions({.name = "snapshot", .size = count, .role = "time"}, options, planner)},
      {"snapshot_times", "the steps or times of the snapshots", {"time", "times"}}, true, planner);
}

}  // namespace dynscan
