#include <fmt/core.h>

#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"max", "tolerance", "refine", "transient"});
  planner.transient(options);
  Setting& max = options.get("max", "64");
  const u64 longest = max.count(1, longest_sequence);
  if (longest > scan.steps) {
    max.fail(fmt::format("{} is {}, but the orbit has only {}; lower it, or raise orbit.steps", max.title(),
                         grouped(longest), counted(scan.steps, "step")));
  }
  Setting& tolerance = options.get("tolerance", scan.single_precision ? "1e-4" : "1e-9");
  if (tolerance.number() < 0) tolerance.fail(tolerance.title() + " is negative; it must be 0 or more");
  Setting& refine = options.get("refine", "false");
  if (refine.flag()) refine.fail("this version cannot refine periods; set refine: false");

  KernelPart part{.type = "Period", .header = "period.hpp"};
  part.settings.set_integer("begin", scan.steps - longest);
  part.settings.set("tolerance", tolerance.number());
  part.settings.set("period_result",
                    planner.add_result({"period", "0 none found, -1 diverged", ValueType::i32}));
  scan.parts.push_back(part);
}

}  // namespace dynscan
