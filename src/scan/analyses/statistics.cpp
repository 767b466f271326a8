#include <algorithm>

#include "model/derivative.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_statistics(Setting& options, Planner& planner) {
  const Names all{"min", "max", "mean", "wave_number"};
  const Names descriptions{"least value", "greatest value", "mean value",
                           "strict local minima per step or unit time"};
  if (options.kind == Setting::Kind::list) {  // Short for {names: [...]}.
    Setting names = options;
    options.items.clear();
    options.kind = Setting::Kind::map;
    Setting& moved = options.append({"names", options.key.span});
    moved.kind = Setting::Kind::list;
    moved.items = std::move(names.items);
  }
  options.as_map({"names", "transient"});
  Setting& names = options.get("names", "").as_list("[min, max]");
  std::vector<bool> wanted(all.size(), names.is_default);
  for (const Setting& name : names.items) wanted[name.choice(all)] = true;
  if (planner.scan.system.field) {
    if (wanted.back() && !names.is_default)
      options.fail("a field has no wave_number; `spectrum` gives its waves");
    wanted.back() = false;
  }
  if (names.items.empty() && !names.is_default)
    options.fail("statistics names none; choose from " + join(all));
  names.items.clear();

  const auto observables = static_cast<int>(planner.scan.system.observables.size());
  System& system = planner.scan.system;
  KernelPart part{.type = "Statistics", .header = "statistics.hpp"};
  if (system.flow) {
    part = {.type = "FlowStatistics", .header = "flow_statistics.hpp"};
    part.settings.functions.push_back(
        {"observed_noise", sensitivities(system.graph, system.observed, system.dimension())});
  }
  if (system.field) part = {.type = "FieldStatistics", .header = "field/statistics.hpp"};
  planner.set_begin(part, options);
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::int64_t id = -1;
    if (wanted[i]) {
      Setting& name = names.append({});
      name.kind = Setting::Kind::scalar;
      name.text.value = all[i];
      id = planner.add_result(
          {all[i], descriptions[i], planner.scan.real_type(), {planner.variable_dimension()}});
      part.cost += 2 * observables;
      part.registers += observables;
    }
    part.settings.set(all[i] + "_result", id);
  }
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
