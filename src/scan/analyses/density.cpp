#include <fmt/core.h>

#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_density(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"grid", "transient"});
  const GridPlan grid = read_grid(options.require("grid", "{x: {from: 0, to: 1, bins: 100}}"), scan, false);
  KernelPart part{.type = "Density", .header = "density.hpp", .settings = grid.settings};
  const u64 begin = planner.set_begin(part, options);
  planner.needs_points();
  const u64 orbits = scan.layout.bundle_points;
  if (scan.steps - begin > ~u64{0} / orbits) {
    options.fail(
        fmt::format("a bundle of {} with {} each would overflow the density's 64-bit counts; use fewer",
                    counted(orbits, "orbit"), counted(scan.steps - begin, "measured step")));
  }

  part.cost = 10 * static_cast<int>(grid.dimensions.size());
  part.settings.set("measured",
                    scan.system.flow ? planner.add_accumulator({Accumulator::Merge::sum, 1}) : -1);
  part.settings.set("counts", planner.add_accumulator({Accumulator::Merge::sum, grid.cells}));
  part.settings.set("density_result", planner.add_result({"density", "measured states in each bin",
                                                          ValueType::u64, grid.dimensions, true}));
  part.settings.set(
      "density_outside_result",
      planner.add_result({"density_outside", "measured states in no bin", ValueType::u64, {}, true}));
  scan.parts.push_back(part);
}

}  // namespace dynscan
