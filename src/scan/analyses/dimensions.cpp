#include <fmt/core.h>

#include "kernels/analyses/dimensions.hpp"
#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_dimensions(Setting& options, Planner& planner) {
  constexpr u64 fewest_bins = 32;
  const Scan& scan = planner.scan;
  options.as_map({"grid", "transient"});
  Setting* density = planner.analyses.find("density");
  if (density != nullptr && !options.items.empty())
    options.items.front().fail_at_key(
        "beside `density`, the dimensions are those of its grid; remove this key");
  Setting& axes = density != nullptr ? *density->find("grid") : grid_or_all_variables(options, scan);
  const GridPlan grid = read_grid(axes, scan, true, {"4096", "1024", "128", "32"});
  for (const Dimension& dimension : grid.dimensions) {
    if (dimension.size >= fewest_bins) continue;
    axes.fail(fmt::format("dimensions need at least {} bins on each axis, to compare three sizes of box",
                          fewest_bins));
  }

  KernelPart part{.type = "Dimensions", .header = "dimensions.hpp", .settings = grid.settings};
  planner.set_begin(part, density != nullptr ? *density : options);
  part.settings.set(dyn::DimensionKeys::counts,
                    density != nullptr ? planner.density_counts : plan_counts(options, grid, false, planner));
  const auto add = [&](const std::string& name, const std::string& description, const Meaning& meaning) {
    return planner.add_result({name, description, meaning, ValueType::f64, {}, true});
  };
  Integers dimensions;
  Integers errors;
  for (const std::string kind : {"capacity", "information", "correlation"}) {
    dimensions.push_back(add(kind + "_dimension", kind + " dimension, by counting boxes",
                             {.long_name = kind + " dimension", .ancillary = kind + "_dimension_error"}));
    errors.push_back(add(kind + "_dimension_error",
                         "the most by which the slope between two sizes of box differs",
                         {"spread of the slopes", "error"}));
  }
  part.settings.set(dyn::DimensionKeys::dimension_result, dimensions);
  part.settings.set(dyn::DimensionKeys::error_result, errors);
  part.settings.set(dyn::DimensionKeys::entropy_result,
                    add("entropy", "Shannon entropy of the grid, natural logarithm", {"entropy"}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
