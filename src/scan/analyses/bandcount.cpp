#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

// 0 unless it is known beforehand.
double points_of_flow(const KernelPart& part, const Scan& scan) {
  const Graph& graph = scan.system.graph;
  const auto time = graph.fixed_value(scan.flow.time);
  const auto after = graph.fixed_value(part.settings.functions.back().outputs[0]);
  const auto interval = graph.fixed_value(scan.flow.interval);
  if (scan.flow.section_zero != no_node || !time || !after || !interval) return 0;
  return (std::abs(*time) - *after) / std::abs(*interval);
}

// Bins are automatic unless some axis gives a number, which asks for the plain count on that grid.
bool has_automatic_bins(const Setting& grid) {
  const Setting* automatic = nullptr;
  const Setting* number = nullptr;
  for (const Setting& axis : grid.items) {
    const Setting* bins = axis.find("bins");
    if (bins != nullptr) (bins->word().value == "auto" ? automatic : number) = bins;
  }
  if (automatic != nullptr && number != nullptr) {
    automatic->fail(fmt::format("{} is auto, but {} is not; give numbers of bins on all axes, or on none",
                                automatic->title(), number->title()));
  }
  return number == nullptr;
}

// `states` is 0 if it is not known.
void plan_plain_count(const GridPlan& grid, double states, KernelPart& part, Planner& planner) {
  Scan& scan = planner.scan;
  plan_extent(grid, part, planner);
  part.settings.set("bundle_states", states);
  part.settings.set("survived", planner.add_accumulator({Accumulator::Merge::max, 1}));
  part.settings.set("visited",
                    planner.add_accumulator({Accumulator::Merge::bit_or, divide_up(grid.cells, 64)}));
  if (grid.dimensions.size() > 1) scan.scratch_words = std::max(scan.scratch_words, grid.cells);
}

// For each number of axes along which the states spread, the bins on each. Finer cells than the states can
// fill would only cost time and memory.
KernelSettings::Integers automatic_bins(std::size_t rank, double states, bool single_orbits,
                                        u64& most_cells) {
  if (states == 0) states = single_orbits ? 0x1p14 : 0x1p18;
  const double cells = std::clamp(states, 0x1p12, single_orbits ? 0x1p15 : 0x1p18);
  KernelSettings::Integers bins{1, static_cast<std::int64_t>(std::clamp(states / 8, 0x1p10, 0x1p12))};
  most_cells = static_cast<u64>(bins[1]);
  for (std::size_t spread = 2; spread <= rank; ++spread) {
    const auto cells_with = [&](std::int64_t side) { return std::pow(side, spread); };
    std::int64_t side = 3;
    while (cells_with(side + 1) < cells + 0.5) ++side;
    bins.push_back(side);
    most_cells = std::max(most_cells, static_cast<u64>(std::llround(cells_with(side))));
  }
  return bins;
}

// Whether each point on the grid decides the next, so that bands that are visited in turn cannot overlap.
bool shows_whole_state(const Setting& axes, const Scan& scan) {
  const System& system = scan.system;
  const bool all = std::all_of(system.variables.begin(), system.variables.end(),
                               [&](const std::string& name) { return axes.find(name) != nullptr; });
  const unsigned depends = system.graph.depends(system.equations);
  const bool uses_time = (depends & on_time) != 0 || (system.source && system.source->uses_time);
  if (!all || (depends & on_noise) != 0 || (system.source && system.source->has_memory)) return false;
  if (!system.flow) return !uses_time;
  return uses_time ? scan.flow.section == Flow::Section::every : scan.flow.section_zero != no_node;
}

void plan_automatic_count(const Setting& axes, double states, KernelPart& part, Planner& planner) {
  constexpr u64 cycle_slots = 2048;
  Scan& scan = planner.scan;
  System& system = scan.system;
  KernelSettings& settings = part.settings;
  const std::size_t rank = axes.items.size();
  KernelSettings::Integers angles;
  Nodes circumferences;
  for (const Setting& axis : axes.items) {
    const auto variable = index_of(system.variables, axis.key.value);
    const Node full = variable ? system.circumferences[*variable] : no_node;
    angles.push_back(full != no_node ? 1 : 0);
    circumferences.push_back(full != no_node ? full : system.graph.number(0));
  }
  settings.set("is_angle", angles);
  settings.functions.push_back({"circumference", circumferences});
  settings.set("of_flow", system.flow);
  for (const char* name : {"extent", "survey"})
    settings.set(name, planner.add_accumulator({Accumulator::Merge::max, 2 * rank, Pass::survey}));
  scan.plan.parts.push_back({.type = "BandSurvey",
                             .header = "automatic_bandcount.hpp",
                             .pass = Pass::survey,
                             .settings = settings});

  const bool single_orbits = scan.layout.bundle_points == 1;
  u64 cells = 0;
  settings.set("bins_for", automatic_bins(rank, states, single_orbits, cells));
  settings.set("in_turn", shows_whole_state(axes, scan));
  settings.set_integer("cycle_slots", single_orbits ? 1 : cycle_slots);
  settings.set("cycles", planner.add_accumulator({Accumulator::Merge::max, single_orbits ? 1 : cycle_slots}));
  for (const char* name : {"survived", "suspicion", "bands_in_turn"})
    settings.set(name, planner.add_accumulator({Accumulator::Merge::max, 1}));
  settings.set("aperiodic_states", planner.add_accumulator({Accumulator::Merge::sum, 1}));
  settings.set("marks", planner.add_accumulator({Accumulator::Merge::bit_or, divide_up(cells, 2)}));
  scan.scratch_words = std::max(scan.scratch_words, 2 * cells);
  part.type = "AutomaticBandcount";
  part.header = "automatic_bandcount.hpp";
  part.cost *= 4;
}

}  // namespace

void plan_bandcount(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  options.as_map({"grid", "transient"});
  Setting& axes = grid_or_all_variables(options, scan);
  const bool automatic = has_automatic_bins(axes);
  const GridPlan grid = automatic ? read_grid(axes, scan, true, {"auto"}) : read_grid(axes, scan, true);

  KernelPart part{.type = "Bandcount", .header = "bandcount.hpp", .settings = grid.settings};
  part.cost = 10 * static_cast<int>(grid.dimensions.size());
  const u64 begin = planner.set_begin(part, options);
  planner.needs_points();
  const double states =
      static_cast<double>(scan.layout.bundle_points) *
      (scan.system.flow ? points_of_flow(part, scan) : static_cast<double>(scan.steps - begin));
  if (automatic) {
    plan_automatic_count(axes, states, part, planner);
  } else {
    plan_plain_count(grid, states, part, planner);
  }
  part.settings.set("bandcount_result",
                    planner.add_result({"bandcount",
                                        "connected groups of visited cells; -1 if the whole bundle diverged",
                                        ValueType::i32,
                                        {},
                                        true}));
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
