// A field's period.
#include "kernels/analyses/field/period.hpp"

#include <fmt/core.h>

#include <cmath>

#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// Samples default to steps, which stability can make so short that any field seems to rest for `longest` of
// them. This warns if that goes for a field that changes by a tenth of its size over the orbit.
void warn_of_short_window(u64 longest, double tolerance, Scan& scan) {
  const Graph& g = scan.system.graph;
  const double window =
      static_cast<double>(longest) * g.fixed_value(scan.system.times().interval).value_or(INFINITY);
  if (!(window < 10 * tolerance * g.fixed_value(scan.system.times().time).value_or(0))) return;
  scan.system.field().warnings.push_back(fmt::format(
      "the period is sought over a time of only {:.3g}, in which a moving field can pass for a steady one; "
      "lengthen orbit.sample",
      window));
}

// A number is absolute. `auto` is a share of each variable's size, and 0 for whole numbers, which are exact.
PeriodTolerance plan_tolerance(Setting& options, u64 longest, Scan& scan, KernelPart& part) {
  const System& system = scan.system;
  const Field& field = system.field();
  const PeriodTolerance given = read_period_tolerance(options, scan);
  const bool relative = given.relative && field.cells == Field::Cells::real;
  const double tolerance = given.relative && !relative ? 0 : given.value;

  if (relative && field.continuous) warn_of_short_window(longest, tolerance, scan);
  // An exact return under a rule that never changes is bound to come again. Agents have more state than
  // the cells show.
  const bool exact = tolerance == 0 || (field.cells != Field::Cells::real && tolerance < 1);
  const unsigned depends = system.graph.depends(system.equations) | system.graph.depends(field.block_rule) |
                           system.graph.depends(field.mean_terms) | system.graph.depends(field.held_state);
  part.settings.set(dyn::FieldPeriodKeys::first_return_decides,
                    exact && !field.agents && (depends & (on_time | on_noise)) == 0);
  return {tolerance, relative};
}

}  // namespace

void plan_field_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  const bool continuous = scan.system.is<Pde>();
  options.as_map({"max", "tolerance", "refine", "transient"});
  Setting& max = options.get("max", "64");
  const u64 longest = max.count(1, longest_sequence);
  if (!continuous &&
      static_cast<double>(longest) * *scan.system.graph.number_of(scan.system.times().interval) >
          static_cast<double>(scan.system.steps().count))
    max.fail(fmt::format("{} is {}, but the orbit has fewer samples; lower it, or raise orbit.steps",
                         max.title(), grouped(longest)));
  if (Setting& refine = options.get("refine", "false"); refine.flag())
    refine.fail("a field's periods are not refined; remove the key");
  KernelPart part{.type = "FieldPeriod", .header = "field/period.hpp"};
  planner.set_begin(part, options);
  const PeriodTolerance tolerance = plan_tolerance(options, longest, scan, part);
  plan_period_search(longest, tolerance, "in samples; 0 none found, -1 diverged, -2 too few samples", part,
                     planner);
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
