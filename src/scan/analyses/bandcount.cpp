#include <algorithm>

#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_bandcount(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"grid", "transient"});
  Setting& axes = options.get("grid", "");
  if (axes.is_default) {
    for (const std::string& variable : scan.system.variables) axes.get(variable, "");
  }
  const GridPlan grid = read_grid(axes, scan, true);
  const u64 rank = grid.dimensions.size();

  KernelPart part{.type = "Bandcount", .header = "bandcount.hpp", .settings = grid.settings};
  part.cost = 10 * static_cast<int>(rank);
  planner.set_begin(part, options);
  planner.needs_points();
  part.settings.set("extent", grid.fitted
                                  ? planner.add_accumulator({Accumulator::Merge::max, 2 * rank, Pass::survey})
                                  : -1);
  if (grid.fitted) {
    scan.parts.push_back(
        {.type = "BandExtent", .header = part.header, .pass = Pass::survey, .settings = part.settings});
  }
  part.settings.set("survived", planner.add_accumulator({Accumulator::Merge::max, 1}));
  part.settings.set("visited",
                    planner.add_accumulator({Accumulator::Merge::bit_or, divide_up(grid.cells, 64)}));
  part.settings.set("bandcount_result",
                    planner.add_result({"bandcount",
                                        "connected groups of visited cells; -1 if the whole bundle diverged",
                                        ValueType::i32,
                                        {},
                                        true}));
  if (rank > 1) scan.scratch_words = std::max(scan.scratch_words, grid.cells);
  scan.parts.push_back(part);
}

}  // namespace dynscan
