#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/analyses/automatic_bandcount.hpp"
#include "kernels/analyses/bandcount.hpp"
#include "scan/analyses/grid.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

// 0 unless it is known beforehand.
double measured_points(const KernelPart& part, const Planner& planner) {
  const System& system = planner.scan.system;
  const double length = planner.measured_length(part).value_or(0);
  if (!system.is<Ode>()) return length;
  const auto interval = system.graph.fixed_value(system.times().interval);
  return system.ode().section_zero == no_node && interval ? length / std::abs(*interval) : 0;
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

// Each lane marks a small grid for itself. On a GPU that takes shared memory, which comes in two sizes.
ByTarget<std::int64_t> private_room(u64 cells) {
  return {.cpu = 256, .gpu = cells <= 256 ? 256 : cells <= 512 ? 512 : 0};
}

// `states` is 0 if it is not known.
void plan_plain_count(const GridPlan& grid, double states, KernelPart& part, Planner& planner) {
  Scan& scan = planner.scan;
  plan_extent(grid, part, planner);
  part.settings.set(dyn::BandcountKeys::bundle_states, states);
  part.settings.set(dyn::BandcountKeys::private_room, private_room(grid.cells));
  part.settings.set(dyn::BandcountKeys::survived, planner.add_accumulator({Accumulator::Merge::max, 1}));
  part.settings.set(dyn::BandcountKeys::visited,
                    planner.add_accumulator({Accumulator::Merge::bit_or, divide_up(grid.cells, 64)}));
  if (grid.dimensions.size() > 1) scan.scratch_words = std::max(scan.scratch_words, grid.cells);
}

// For each number of axes along which the states spread, the bins on each. Finer cells than the states can
// fill would only cost time and memory.
std::vector<u64> automatic_bins(std::size_t rank, double states, bool single_orbits, u64& most_cells) {
  if (states == 0) states = single_orbits ? 0x1p14 : 0x1p18;
  const double cells = std::clamp(states, 0x1p12, single_orbits ? 0x1p15 : 0x1p18);
  std::vector<u64> bins{1, static_cast<u64>(std::clamp(states / 8, 0x1p10, 0x1p12))};
  most_cells = bins[1];
  for (std::size_t spread = 2; spread <= rank; ++spread) {
    const auto cells_with = [&](u64 side) { return std::pow(side, spread); };
    u64 side = 3;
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
  if (system.is_delayed() || !system.noises.empty()) return false;
  if (!all || (depends & on_noise) != 0 || (system.source && system.source->has_memory)) return false;
  if (!system.is<Ode>()) return !uses_time;
  return uses_time ? scan.system.ode().section == Ode::Section::every
                   : scan.system.ode().section_zero != no_node;
}

void plan_automatic_count(const Setting& axes, double states, KernelPart& part, Planner& planner) {
  using Keys = dyn::AutomaticBandcountKeys;
  constexpr u64 cycle_slots = 2048;
  Scan& scan = planner.scan;
  System& system = scan.system;
  KernelSettings& settings = part.settings;
  const std::size_t rank = axes.items.size();
  Integers angles;
  Nodes circumferences;
  for (const Setting& axis : axes.items) {
    const auto variable = index_of(system.variables, axis.key.value);
    const Node full = variable ? system.circumferences[*variable] : no_node;
    angles.push_back(full != no_node ? 1 : 0);
    circumferences.push_back(full != no_node ? full : system.graph.number(0));
  }
  settings.set(Keys::is_angle, angles);
  settings.set(Keys::circumference, circumferences);

  for (const auto key : {Keys::extent, Keys::survey})
    settings.set(key, planner.add_accumulator({Accumulator::Merge::max, 2 * rank, Pass::survey}));
  add_survey(part, "BandSurvey", "automatic_bandcount.hpp", planner);
  const bool single_orbits = scan.layout.bundle_points == 1;
  u64 cells = 0;
  settings.set(Keys::bins_for, automatic_bins(rank, states, single_orbits, cells));
  settings.set(Keys::in_turn, shows_whole_state(axes, scan));
  settings.set(Keys::cycle_slots, single_orbits ? 1 : cycle_slots);
  settings.set(Keys::cycles,
               planner.add_accumulator({Accumulator::Merge::max, single_orbits ? 1 : cycle_slots}));
  for (const auto key : {Keys::survived, Keys::suspicion, Keys::bands_in_turn})
    settings.set(key, planner.add_accumulator({Accumulator::Merge::max, 1}));
  settings.set(Keys::aperiodic_states, planner.add_accumulator({Accumulator::Merge::sum, 1}));
  settings.set(Keys::marks, planner.add_accumulator({Accumulator::Merge::bit_or, divide_up(cells, 2)}));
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
  planner.set_begin(part, options);
  planner.needs_points();
  const double states = static_cast<double>(scan.layout.bundle_points) * measured_points(part, planner);
  if (automatic) {
    plan_automatic_count(axes, states, part, planner);
  } else {
    plan_plain_count(grid, states, part, planner);
  }
  part.settings.set(
      automatic ? dyn::AutomaticBandcountKeys::bandcount_result : dyn::BandcountKeys::bandcount_result,
      planner.add_result({"bandcount",
                          "connected groups of visited cells; -1 if the whole bundle diverged",
                          {"bands", "counts", {{-1, "diverged"}}},
                          ValueType::i32,
                          {},
                          true}));
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
