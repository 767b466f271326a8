#include <fmt/core.h>
#include <bit>

#include "kernels/analyses/density.hpp"
#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

// kernels/analyses/counters.hpp has the ways in which a GPU counts. The room for a whole grid comes in few
// sizes, so that other bins seldom need another kernel.
void plan_counters(const GridPlan& grid, const Scan& scan, KernelPart& part) {
  constexpr u64 largest_tile = 7680;
  const u64 orbits = scan.layout.bundle_points;
  const bool tiled = scan.system.is<Map>() && grid.cells <= largest_tile && orbits >= dyn::block_threads / 2;
  const u64 room = tiled ? std::clamp<u64>(std::bit_ceil(grid.cells), 2048, largest_tile) : 0;
  part.settings.set(dyn::DensityKeys::tile_room, {.cpu = 0, .gpu = static_cast<std::int64_t>(room)});
  // The threads of a small bundle seldom meet in a cell, and a block's many grids would swamp a table.
  part.settings.set(dyn::DensityKeys::caches_counts, {.cpu = false, .gpu = orbits >= 32});
}

}  // namespace

u64 plan_counts(Setting& options, const GridPlan& grid, bool stored, Planner& planner) {
  Scan& scan = planner.scan;
  KernelPart part{.type = "Density", .header = "density.hpp", .settings = grid.settings};
  planner.set_begin(part, options);
  planner.needs_points();
  plan_extent(grid, part, planner);
  const u64 orbits = scan.layout.bundle_points;
  const u64 steps = scan.system.is<Map>() ? scan.system.steps().count - part.begin.step : 0;
  if (steps > ~u64{0} / orbits) {
    options.fail(
        fmt::format("a bundle of {} with {} each would overflow the density's 64-bit counts; use fewer",
                    counted(orbits, "orbit"), counted(steps, "measured step")));
  }

  part.cost = 10 * static_cast<int>(grid.dimensions.size());
  part.settings.set(dyn::DensityKeys::measured,
                    scan.system.is<Ode>() ? planner.add_accumulator({Accumulator::Merge::sum, 1}) : 0);
  part.settings.set(dyn::DensityKeys::bundle_states, orbits * steps);
  plan_counters(grid, scan, part);
  const u64 counts = planner.add_accumulator({Accumulator::Merge::sum, grid.cells});
  part.settings.set(dyn::DensityKeys::counts, counts);
  const Result inside{"density",
                      "measured states in each bin",
                      {"states per bin", "histogram"},
                      ValueType::u64,
                      grid.dimensions,
                      true};
  const Result outside{"density_outside",
                       "measured states in no bin",
                       {"states outside the grid", "aside"},
                       ValueType::u64,
                       {},
                       true};
  part.settings.set(dyn::DensityKeys::density_result, stored ? planner.add_result(inside) : no_result);
  part.settings.set(dyn::DensityKeys::density_outside_result,
                    stored ? planner.add_result(outside) : no_result);
  scan.plan.parts.push_back(part);
  return counts;
}

void plan_density(Setting& options, Planner& planner) {
  options.as_map({"grid", "transient"});
  Setting& grid = options.require("grid", "{x: {from: 0, to: 1, bins: 100}}");
  planner.density_counts = plan_counts(options, read_grid(grid, planner.scan, false), true, planner);
}

}  // namespace dynscan
