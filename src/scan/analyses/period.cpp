#include <fmt/core.h>

#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

KernelPart plan_for_flow(Setting& options, u64 longest, Planner& planner) {
  if (planner.scan.flow.section == Flow::Section::none) {
    options.fail(fmt::format(
        "the period of a flow is counted in crossings of a section; add one, as in section: {{maxima: {}}}",
        planner.scan.system.variables[0]));
  }
  KernelPart part{.type = "FlowPeriod", .header = "flow_period.hpp"};
  planner.set_begin(part, options, longest + 1);
  part.settings.set_integer("longest", longest);
  part.settings.set("period_time_result",
                    planner.add_result({"period_time", "the time that one period takes", ValueType::f64}));
  part.settings.set(
      "crossings_result",
      planner.add_result({.dimensions = {{.size = (longest + 1) * (planner.scan.system.dimension() + 1)}},
                          .role = Result::Role::scratch}));
  return part;
}

// Its reference state lies `longest` steps before the end, whatever the orbit's transient.
KernelPart plan_for_map(Setting& options, u64 longest, const Scan& scan) {
  if (Setting* own = options.find("transient");
      own != nullptr && read_transient(*own, scan.steps) + longest > scan.steps) {
    own->fail(fmt::format("{} leaves fewer than the {} in which a period is sought; shorten it, or lower max",
                          own->title(), counted(longest, "step")));
  }
  if (longest > scan.steps) {
    const Setting& max = *options.find("max");
    max.fail(fmt::format("{} is {}, but the orbit has only {}; lower it, or raise orbit.steps", max.title(),
                         grouped(longest), counted(scan.steps, "step")));
  }
  KernelPart part{.type = "Period", .header = "period.hpp"};
  part.settings.set_integer("begin", scan.steps - longest);
  return part;
}

}  // namespace

void plan_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"max", "tolerance", "refine", "transient"});
  const u64 longest = options.get("max", "64").count(1, longest_sequence - 1);
  Setting& tolerance = options.get("tolerance", scan.single_precision ? "1e-4"
                                                : scan.system.flow    ? "1e-6"
                                                                      : "1e-9");
  if (tolerance.number() < 0) tolerance.fail(tolerance.title() + " is negative; it must be 0 or more");
  Setting& refine = options.get("refine", "false");
  if (refine.flag()) refine.fail("this version cannot refine periods; set refine: false");

  const std::int64_t id = planner.add_result(
      {"period", "0 none found, -1 diverged or gave up, -2 too few crossings", ValueType::i32});
  KernelPart part =
      scan.system.flow ? plan_for_flow(options, longest, planner) : plan_for_map(options, longest, scan);
  part.settings.set("tolerance", tolerance.number());
  part.settings.set("period_result", id);
  scan.parts.push_back(part);
}

}  // namespace dynscan
