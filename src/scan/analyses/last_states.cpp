#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_last_states(Setting& options, Planner& planner) {
  options.as_map({"count", "transient"});
  const u64 count = options.get("count", "1").count(1, longest_sequence);
  const Dimension sample{.name = "sample", .size = count};

  KernelPart part{.type = "LastStates", .header = "last_states.hpp"};
  part.settings.set_integer("count", count);
  planner.set_begin(part, options, count);
  const bool flow = planner.scan.system.flow;
  if (count > 1) planner.needs_points();
  part.settings.set("ends_with_last", flow && planner.scan.flow.section == Flow::Section::none);
  part.settings.set("last_states_result", planner.add_result({"last_states",
                                                              "the last measured states, oldest first",
                                                              planner.scan.real_type(),
                                                              {sample, planner.variable_dimension()}}));
  part.settings.set(
      "last_times_result",
      flow ? planner.add_result({"last_times", "the times of the last states", ValueType::f64, {sample}})
           : -1);
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
