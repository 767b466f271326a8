#include <fmt/core.h>

#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

std::int64_t plan_counts(Setting& options, const GridPlan& grid, bool stored, Planner& planner) {
  Scan& scan = planner.scan;
  KernelPart part{.type = "Density", .header = "density.hpp", .settings = grid.settings};
  const u64 begin = planner.set_begin(part, options);
  planner.needs_points();
  plan_extent(grid, part, planner);
  const u64 orbits = scan.layout.bundle_points;
  if (scan.steps - begin > ~u64{0} / orbits) {
    options.fail(
        fmt::format("a bundle of {} with {} each would overflow the density's 64-bit counts; use fewer",
                    counted(orbits, "orbit"), counted(scan.steps - begin, "measured step")));
  }

  part.cost = 10 * static_cast<int>(grid.dimensions.size());
  part.settings.set("measured",
                    scan.system.flow ? planner.add_accumulator({Accumulator::Merge::sum, 1}) : -1);
  const std::int64_t counts = planner.add_accumulator({Accumulator::Merge::sum, grid.cells});
  part.settings.set("counts", counts);
  for (const Result& result :
       {Result{"density", "measured states in each bin", ValueType::u64, grid.dimensions, true},
        Result{"density_outside", "measured states in no bin", ValueType::u64, {}, true}}) {
    part.settings.set(result.name + "_result", stored ? planner.add_result(result) : -1);
  }
  scan.plan.parts.push_back(part);
  return counts;
}

void plan_density(Setting& options, Planner& planner) {
  options.as_map({"grid", "transient"});
  Setting& grid = options.require("grid", "{x: {from: 0, to: 1, bins: 100}}");
  planner.density_counts = plan_counts(options, read_grid(grid, planner.scan, false), true, planner);
}

}  // namespace dynscan
