#include "scan/analyses/basins.hpp"

#include <fmt/core.h>

namespace dynscan {
namespace {

void plan_families(const Setting& match, const std::vector<std::size_t>& terms, Planner& planner) {
  Scan& scan = planner.scan;
  for (const Axis& axis : scan.axes) {
    if (axis.is_sample() && !axis.in_bundle) {
      match.fail(
          fmt::format("attractors are matched between neighbouring parameters, which the sample {} does not "
                      "have; use ranges or lists",
                      axis.name));
    }
  }
  for (const std::size_t term : terms) {
    if (term < scan.system.dimension()) scan.matched_variables.push_back(term);
  }
  const auto result = [&](const char* name) -> Result& { return scan.results[scan.result_index(name)]; };
  result("attractor").meaning.ancillary += " attractors/family";
  result("attractors/share").meaning = {
      .long_name = "share of the starts", .plot = "shares", .ancillary = "attractors/family"};
  planner.add_result({.name = "attractors/family",
                      .description = "one number for one attractor across the parameters; -1 in unused rows",
                      .meaning = {"attractor family", "families aside", {{code_none, "none"}}},
                      .type = ValueType::i32,
                      .dimensions = result("attractors/kind").dimensions,
                      .per_bundle = true,
                      .is_late = true});
}

void plan_entropy(Setting& entropy, Planner& planner) {
  Scan& scan = planner.scan;
  Setting& box = entropy.as_map({"box"}).get("box", "5");
  scan.entropy_box = box.count(2, 1024);
  if (scan.layout.bundle_points == 1)
    entropy.fail_at_key("basin entropy is found from a grid of starts; scan initial values");
  for (const Axis& axis : scan.axes) {
    if (!axis.in_bundle || axis.points == 1) continue;
    if (axis.is_numbered())
      entropy.fail_at_key(
          fmt::format("basin entropy needs a grid of starts, which {} is not; use ranges", axis.name));
    if (axis.points < scan.entropy_box) {
      entropy.fail_at_key(
          fmt::format("a box of {} points a side does not fit the {} of {}; lower entropy.box, or scan more",
                      scan.entropy_box, counted(axis.points, "point"), axis.name));
    }
  }
  planner.add_result({.name = "basin_entropy",
                      .description = "the mean entropy of the labels in a box of starts, in nats",
                      .meaning = {.long_name = "basin entropy", .nan_meaning = "not_settled"},
                      .per_bundle = true,
                      .is_late = true});
  planner.add_result({.name = "boundary_entropy",
                      .description = "the same mean over the boxes that hold several labels",
                      .meaning = {"boundary entropy"},
                      .per_bundle = true,
                      .is_late = true});
}

}  // namespace

void plan_basin_results(Setting& options, const std::vector<std::size_t>& terms, Planner& planner) {
  // `false` is stored as nothing, like the default.
  if (Setting* match = options.find("match"))
    match->flag() ? plan_families(*match, terms, planner) : options.erase("match");
  if (Setting* entropy = options.find("entropy")) plan_entropy(*entropy, planner);
}

}  // namespace dynscan
