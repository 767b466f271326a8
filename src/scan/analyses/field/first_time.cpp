// When a condition first holds anywhere in a field.
#include "kernels/analyses/field/first_time.hpp"

#include "scan/analyses/shared.hpp"

namespace dynscan {

void plan_field_first_time(Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  Graph& g = system.graph;
  options.as_map({"when", "stop", "transient"});
  Setting& when = options.require("when", "mean(x) > 2");
  const Node condition = planner.scope.condition(when.expression(), when.title());
  bool same_everywhere = (g[condition].depends & on_noise) == 0;
  for (const Node node : g.needed_by({condition})) {
    if (g[node].op == Op::state && !is_same_everywhere(system.field(), system.field().leaves[g[node].index]))
      same_everywhere = false;
  }
  KernelPart part{.type = "FieldFirstTime", .header = "field/first_time.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldFirstTimeKeys::holds, {g.as_real(condition)});
  part.settings.set(dyn::FieldFirstTimeKeys::holds_means, means_of(system.field(), g, {condition}));
  part.settings.set(dyn::FieldFirstTimeKeys::stop, planner.scan.plan.stops_early);
  part.settings.set(dyn::FieldFirstTimeKeys::same_everywhere, same_everywhere);
  part.settings.set(dyn::FieldFirstTimeKeys::first_time_result,
                    add_first_time("when the condition first held at a site; NaN if never", planner));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
