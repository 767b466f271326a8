#include "kernels/analyses/last_states.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {

Result last_states_result(std::string description, const System& system) {
  const bool along_flow = system.is<Ode>() ? system.ode().section == Ode::Section::none : system.has_rates();
  return {
      "last_states",
      std::move(description),
      {.long_name = "last states", .plot = along_flow ? "states flow" : "states", .ancillary = "last_times"}};
}

Result last_times_result() { return {"last_times", "the times of the last states", {"time", "times"}}; }

void plan_last_states(Setting& options, Planner& planner) {
  options.as_map({"count", "transient"});
  const u64 count = options.get("count", "1").count(1, longest_sequence);
  const Dimension sample{.name = "sample", .size = count, .role = "time"};

  KernelPart part{.type = "LastStates", .header = "last_states.hpp"};
  part.settings.set(dyn::LastStatesKeys::count, count);
  part.settings.set(dyn::LastStatesKeys::ring_size, static_cast<double>(count));
  const bool stops = planner.scan.plan.stops_early;
  planner.set_begin(part, options, stops ? std::nullopt : std::optional(count));
  const bool flow = planner.scan.system.is<Ode>();
  part.settings.set(dyn::LastStatesKeys::in_registers, stops && !flow && count == 1);
  if (count > 1) planner.needs_points();
  part.settings.set(dyn::LastStatesKeys::ends_with_last,
                    flow && planner.scan.system.ode().section == Ode::Section::none);
  Result states = last_states_result("the last measured states, oldest first", planner.scan.system);
  states.type = planner.scan.real_type();
  states.dimensions = {sample, planner.variable_dimension()};
  part.settings.set(dyn::LastStatesKeys::last_states_result, planner.add_result(states));
  Result times = last_times_result();
  times.dimensions = {sample};
  part.settings.set(dyn::LastStatesKeys::last_times_result, flow ? planner.add_result(times) : no_result);
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
