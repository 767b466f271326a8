#include "scan/analyses/grid.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>

#include "kernels/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

constexpr u64 most_cells = u64{1} << 30;
constexpr std::size_t highest_rank = 8;

std::pair<double, double> read_range(Setting& axis, u64 bins, bool single_precision) {
  const double from = axis.require("from", "0").number();
  Setting& end = axis.require("to", "1");
  const double to = end.number();
  if (!(from < to))
    end.fail(fmt::format("{} runs from {} to {}, which is empty; `to` must be above `from`", axis.title(),
                         from, to));
  const double size = std::max(std::abs(from), std::abs(to));
  const double largest = single_precision ? FLT_MAX : DBL_MAX;
  const double width = (to - from) / static_cast<double>(bins);
  if (size > largest / 2 || 1 / width > largest ||
      width < size * (single_precision ? FLT_EPSILON : DBL_EPSILON)) {
    axis.fail(
        fmt::format("the scan's precision cannot tell apart the {} of {}; use fewer bins or another range",
                    counted(bins, "bin"), axis.title()));
  }
  return {from, to};
}

}  // namespace

GridPlan read_grid(Setting& grid, const Scan& scan, bool may_fit, const Names& default_bins) {
  const std::string example = fmt::format("{{{}: {{from: 0, to: 1, bins: 100}}}}", scan.system.variables[0]);
  grid.as_open_map(example, true);
  if (grid.items.empty() || grid.items.size() > highest_rank) {
    grid.fail(fmt::format("{} names {}; it needs 1 to {}, as in {}", grid.title(),
                          counted(grid.items.size(), "variable"), highest_rank, example));
  }
  GridPlan plan;
  Integers observables;
  std::vector<u64> bins;
  Integers fitted;
  std::vector<double> froms, tos, widths, bins_per_unit;
  for (Setting& axis : grid.items) {
    const std::string& name = axis.key.value;
    const auto observable = index_of(scan.system.observables, name);
    if (!observable) {
      axis.fail_at_key(fmt::format("'{}' in {} is neither a variable nor a recorded term; {}", name,
                                   grid.title(), suggest(name, scan.system.observables)));
    }
    axis.as_map({"from", "to", "bins"});
    const std::string& usual = default_bins[std::min(grid.items.size(), default_bins.size()) - 1];
    Setting& count = axis.get("bins", usual);
    Dimension dimension{
        .name = name + "_bin", .size = usual == "auto" ? 1 : count.count(1, longest_sequence), .role = "bin"};
    plan.cells *= dimension.size;
    if (plan.cells > most_cells) {
      axis.fail(fmt::format("{} cannot fit: it has over {} cells; use fewer bins or fewer variables",
                            grid.title(), grouped(most_cells)));
    }
    const bool fit = may_fit && axis.find("from") == nullptr && axis.find("to") == nullptr;
    if (!fit) dimension.range = read_range(axis, dimension.size, scan.single_precision);
    plan.fitted = plan.fitted || fit;
    observables.push_back(static_cast<std::int64_t>(*observable));
    bins.push_back(dimension.size);
    fitted.push_back(fit ? 1 : 0);
    // The kernel needs that sign of zero.
    froms.push_back(fit || dimension.range->first == 0 ? -0.0 : dimension.range->first);
    tos.push_back(fit ? 1 : dimension.range->second);
    widths.push_back(tos.back() - froms.back());
    bins_per_unit.push_back(static_cast<double>(dimension.size) / widths.back());
    plan.dimensions.push_back(dimension);
  }
  plan.settings.set(dyn::GridKeys::rank, plan.dimensions.size());
  plan.settings.set(dyn::GridKeys::cells, plan.cells);
  plan.settings.set(dyn::GridKeys::observable, observables);
  plan.settings.set(dyn::GridKeys::bins, bins);
  plan.settings.set(dyn::GridKeys::fitted, fitted);
  plan.settings.set(dyn::GridKeys::from, froms);
  plan.settings.set(dyn::GridKeys::to, tos);
  plan.settings.set(dyn::GridKeys::width, widths);
  plan.settings.set(dyn::GridKeys::bins_per_unit, bins_per_unit);
  plan.settings.set(dyn::GridKeys::any_fitted, plan.fitted);
  return plan;
}

Setting& grid_or_all_variables(Setting& options, const Scan& scan) {
  Setting& axes = options.get("grid", "");
  if (axes.is_default) {
    for (const std::string& variable : scan.system.variables) axes.get(variable, "");
  }
  return axes;
}

void plan_extent(const GridPlan& grid, KernelPart& part, Planner& planner) {
  const Accumulator extent{Accumulator::Merge::max, 2 * grid.dimensions.size(), Pass::survey};
  part.settings.set(dyn::GridKeys::extent, grid.fitted ? planner.add_accumulator(extent) : 0);
  if (grid.fitted) add_survey(part, "GridExtent", "extent.hpp", planner);
}

void add_survey(KernelPart part, std::string type, std::string header, Planner& planner) {
  part.type = std::move(type);
  part.header = std::move(header);
  part.pass = Pass::survey;
  part.cost = 0;  // The main pass has counted it.
  planner.scan.plan.parts.push_back(std::move(part));
}

}  // namespace dynscan
