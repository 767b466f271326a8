#include <fmt/core.h>

#include <algorithm>

#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

KernelPart plan_for_flow(Setting& options, u64 longest, bool relative, Planner& planner) {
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
  const u64 entry_values = planner.scan.system.dimension() * (relative ? 2 : 1) + 1;
  part.settings.set("crossings_result",
                    planner.add_result({.dimensions = {{.size = (longest + 1) * entry_values}},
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
  part.settings.set("has_memory", scan.system.source && scan.system.source->has_memory);
  return part;
}

// Why Newton's method cannot be used; empty if it can.
std::string obstacle_to_refining(const Scan& scan) {
  const System& system = scan.system;
  if (system.flow) return "only a map's cycles are refined";
  if (system.source) return "a system file has no derivatives";
  if ((system.graph.depends(system.equations) & (on_time | on_noise)) != 0)
    return "a map that uses n, t or random numbers has no fixed cycles";
  if (system.dimension() > largest_dense_state)
    return fmt::format("the map has over {} variables", largest_dense_state);
  return "";
}

bool read_refine(Setting& options, const Scan& scan) {
  const std::string obstacle = obstacle_to_refining(scan);
  const bool name_taken = std::any_of(scan.axes.begin(), scan.axes.end(), [](const Axis& axis) {
    return axis.name == "multiplier" || index_of(axis.targets, "multiplier");
  });
  Setting& refine = options.get("refine", obstacle.empty() && !name_taken ? "true" : "false");
  if (refine.flag() && !obstacle.empty())
    refine.fail(fmt::format("these periods cannot be refined: {}; remove the key", obstacle));
  return refine.flag();
}

}  // namespace

PeriodTolerance read_period_tolerance(Setting& options, const Scan& scan) {
  Setting& given = options.get("tolerance", "auto");
  if (given.word().value != "auto") {
    if (given.number() < 0) given.fail(given.title() + " is negative; it must be 0 or more, or auto");
    return {given.number(), false};
  }
  const double share = scan.single_precision ? 1e-4 : scan.system.has_rates() ? 1e-6 : 1e-9;
  // A cycle returns no more closely than it is integrated.
  return {scan.system.flow && scan.flow.adaptive ? std::clamp(10 * scan.flow.rtol, share, 1e-3) : share,
          true};
}

void plan_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"max", "tolerance", "refine", "transient"});
  const u64 longest = options.get("max", "64").count(1, longest_sequence - 1);
  const auto [tolerance, relative] = read_period_tolerance(options, scan);
  const bool refines = read_refine(options, scan);

  const std::int64_t id = planner.add_result(
      {"period", "0 none found, -1 diverged or gave up, -2 too few crossings", ValueType::i32});
  KernelPart part = scan.system.flow ? plan_for_flow(options, longest, relative, planner)
                                     : plan_for_map(options, longest, scan);
  part.settings.set("tolerance", tolerance);
  part.settings.set("tolerance_is_relative", relative);
  part.settings.set("period_result", id);
  if (refines) {
    part.type = "RefinedPeriod";
    part.header = "refined_period.hpp";
    planner.add_tangent_function(part);
    part.settings.set(
        "multiplier_result",
        planner.add_result(
            {"multiplier", "the cycle's largest in modulus, signed where it is real", scan.real_type()}));
  }
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
