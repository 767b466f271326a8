#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/analyses/delay_period.hpp"
#include "kernels/analyses/flow_period.hpp"
#include "kernels/analyses/last_return.hpp"
#include "kernels/analyses/period.hpp"
#include "kinds/clock.hpp"
#include "kinds/history.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

KernelPart plan_for_flow(Setting& options, u64 longest, Planner& planner) {
  if (planner.scan.system.ode().section == Ode::Section::none) {
    options.fail(fmt::format(
        "the period of a flow is counted in crossings of a section; add one, as in section: {{maxima: {}}}",
        planner.scan.system.variables[0]));
  }
  KernelPart part{.type = "FlowPeriod", .header = "flow_period.hpp"};
  planner.set_begin(part, options, longest + 1);
  System& system = planner.scan.system;
  Nodes delayed;
  Integers variables;
  for (const int delay : system.history.driving) {
    delayed.push_back(system.graph.leaf(Op::past, delay));
    variables.push_back(system.graph.delays()[delay].variable);
  }
  variables.push_back(0);  // An array cannot be empty.
  part.settings.set(dyn::FlowPeriodKeys::delayed_count, delayed.size());
  part.settings.set(dyn::FlowPeriodKeys::delayed_variable, variables);
  if (!delayed.empty()) part.settings.set(dyn::FlowPeriodKeys::delayed, delayed);
  return part;
}

// It looks further back by the longest delay.
void plan_for_delay_map(const Setting& options, u64 longest, KernelPart& part, Planner& planner) {
  const Scan& scan = planner.scan;
  const u64 steps = scan.system.steps().count;
  const double looked_at =
      static_cast<double>(longest) + std::round(longest_lag(scan, scan.system.history.driving));
  if (looked_at > static_cast<double>(steps)) {
    options.fail(
        fmt::format("a period is sought in the last {:.0f} steps, for its max and the longest delay, but the "
                    "orbit has only {}; raise orbit.steps",
                    looked_at, grouped(steps)));
  }
  const u64 kept = static_cast<u64>(looked_at) + 1;
  part.type = "DelayPeriod";
  part.header = "delay_period.hpp";
  part.begin.step = steps - (kept - 1);
  part.settings.set(dyn::DelayPeriodKeys::kept, kept);
  part.settings.set(dyn::DelayPeriodKeys::states_result,
                    planner.add_result({.type = scan.real_type(),
                                        .dimensions = {{.size = kept * scan.system.dimension()}},
                                        .role = Result::Role::scratch}));
}

// Its reference state lies `longest` steps before the end, whatever the orbit's transient.
KernelPart plan_for_map(Setting& options, u64 longest, const Scan& scan) {
  if (Setting* own = options.find("transient");
      own != nullptr &&
      read_transient(*own, scan.system.steps().count) + longest > scan.system.steps().count) {
    own->fail(fmt::format("{} leaves fewer than the {} in which a period is sought; shorten it, or lower max",
                          own->title(), counted(longest, "step")));
  }
  if (longest > scan.system.steps().count) {
    const Setting& max = *options.find("max");
    max.fail(fmt::format("{} is {}, but the orbit has only {}; lower it, or raise orbit.steps", max.title(),
                         grouped(longest), counted(scan.system.steps().count, "step")));
  }
  KernelPart part{.type = "Period", .header = "period.hpp"};
  part.begin = {scan.system.steps().count - longest, Onset::Tie::last_steps};
  part.settings.set(dyn::MapPeriodKeys::has_memory,
                    (scan.system.source && scan.system.source->has_memory) || scan.system.is_delayed());
  return part;
}

// Why Newton's method cannot be used; empty if it can.
std::string obstacle_to_refining(const Scan& scan) {
  const System& system = scan.system;
  if (system.is<Ode>()) return "only a map's cycles are refined";
  if (system.source) return "a system file has no derivatives";
  if (system.is_delayed()) return "the map has delays";
  if ((system.graph.depends(system.equations) & (on_time | on_noise)) != 0)
    return "a map that uses n, t or random numbers has no fixed cycles";
  if (system.dimension() > largest_dense_state)
    return fmt::format("the map has over {} variables", largest_dense_state);
  return "";
}

bool read_refining(Setting& options, const Scan& scan) {
  const std::string obstacle = obstacle_to_refining(scan);
  const bool name_taken = std::any_of(scan.axes.begin(), scan.axes.end(), [](const Axis& axis) {
    return axis.name == "multiplier" || index_of(axis.targets, "multiplier");
  });
  Setting& refine = options.get("refine", obstacle.empty() && !name_taken ? "true" : "false");
  if (refine.flag() && !obstacle.empty())
    refine.fail(fmt::format("these periods cannot be refined: {}; remove the key", obstacle));
  return refine.flag();
}

// AnT's test, for which the orbit's last steps are taken again.
bool compares_last(Setting& options, PeriodTolerance tolerance, const Scan& scan) {
  const Setting* compare = options.find("compare");
  if (compare == nullptr || compare->choice({"all", "last"}) == 0) {
    options.erase("compare");
    return false;
  }
  const System& system = scan.system;
  if (system.is<Ode>() || !system.graph.delays().empty() || (system.source && system.source->has_memory))
    compare->fail("compare: last is for maps without delays or lasting variables; remove it");
  if (tolerance.relative || options.get("refine", "false").flag())
    compare->fail("compare: last needs a number as its tolerance, and is not refined");
  return true;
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
  return {scan.system.is<Ode>() && scan.system.ode().adaptive
              ? std::clamp(10 * scan.system.ode().rtol, share, 1e-3)
              : share,
          true};
}

void plan_period_search(u64 longest, PeriodTolerance tolerance, std::string description, KernelPart& part,
                        Planner& planner) {
  KernelSettings& settings = part.settings;
  settings.set(dyn::PeriodKeys::longest, longest);
  settings.set(dyn::PeriodKeys::relative, tolerance.relative);
  settings.set(dyn::PeriodKeys::tolerance, tolerance.value);
  settings.set(dyn::PeriodKeys::exact_tolerance, tolerance.value);
  const Meaning meaning{
      "period", "counts", {{0, "no_period_found"}, {-1, "diverged"}, {-2, "too_few_crossings"}}};
  settings.set(dyn::PeriodKeys::period_result,
               planner.add_result({"period", std::move(description), meaning, ValueType::i32}));
  const Result time{"period_time", "the time that one period takes", {"duration of a period", "jumps"}};
  settings.set(dyn::PeriodKeys::period_time_result,
               planner.scan.system.has_rates() ? planner.add_result(time) : no_result);
}

void plan_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"max", "tolerance", "refine", "compare", "transient"});
  const u64 longest = options.get("max", "64").count(1, longest_sequence - 1);
  const PeriodTolerance tolerance = read_period_tolerance(options, scan);
  const bool by_last = compares_last(options, tolerance, scan);
  const bool refines = read_refining(options, scan);

  KernelPart part =
      scan.system.is<Ode>() ? plan_for_flow(options, longest, planner) : plan_for_map(options, longest, scan);
  plan_period_search(longest, tolerance, "0 none found, -1 diverged or gave up, -2 too few crossings", part,
                     planner);
  if (scan.system.is<Ode>()) {
    const u64 entry_values =
        scan.system.dimension() * (tolerance.relative ? 2 : 1) + 1 + scan.system.history.driving.size();
    part.settings.set(dyn::FlowPeriodKeys::crossings_result,
                      planner.add_result({.dimensions = {{.size = (longest + 1) * entry_values}},
                                          .role = Result::Role::scratch}));
  }
  if (scan.system.is<Map>() && scan.system.is_delayed()) plan_for_delay_map(options, longest, part, planner);
  if (by_last) {
    part.type = "LastReturn";
    part.header = "last_return.hpp";
  }
  if (refines) {
    part.type = "RefinedPeriod";
    part.header = "refined_period.hpp";
    planner.add_tangent_function(part);
    part.settings.set(dyn::MapPeriodKeys::multiplier_result,
                      planner.add_result({"multiplier",
                                          "the cycle's largest in modulus, signed where it is real",
                                          {"multiplier", "signed survives"},
                                          scan.real_type()}));
  }
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
