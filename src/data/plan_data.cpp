#include "data/plan_data.hpp"

#include <fmt/core.h>

#include "backend/cpu/cpu.hpp"
#include "config/references.hpp"
#include "data/gridded.hpp"
#include "data/time_units.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

// An argument of some call, and the axis that it is given to.
struct GridArgument {
  Node node = no_node;
  const DataArray* array = nullptr;
  GriddedAxis* axis = nullptr;

  const SourceAxis& source() const { return array->gridded->source_of(*axis); }
};

std::vector<GridArgument> all_grid_arguments(const Graph& graph) {
  std::vector<GridArgument> found;
  for (Node node = 0; node < static_cast<Node>(graph.size()); ++node) {
    const Term& term = graph[node];
    if (term.op != Op::gridded || term.value != 0) continue;
    GriddedAxis* axis = term.array->gridded->axes.data();
    for (const Node argument : graph.arguments_of(term)) found.push_back({argument, term.array, axis++});
  }
  return found;
}

Interval range_of_column(const Axis& axis, std::size_t column) {
  const auto at = [](double value) { return Interval{value, value}; };
  if (axis.is_range()) return hull(at(axis.value(0)), at(axis.value(axis.points - 1)));
  if (axis.is_sample()) return hull(at(axis.sample_columns[column].from), at(axis.sample_columns[column].to));
  if (!axis.is_listed()) return {};
  Interval range = at(axis.value(0, column));
  for (u64 i = 1; i < axis.points; ++i) range = hull(range, at(axis.value(i, column)));
  return range;
}

// The values that terms can take anywhere in the scan.
class ScanReach {
 public:
  explicit ScanReach(const Scan& scan) : graph_(scan.system.graph) {
    for (const Axis& axis : scan.axes) {
      for (std::size_t column = 0; column < axis.targets.size(); ++column)
        inputs_.push_back(range_of_column(axis, column));
    }
    const System& system = scan.system;
    if (system.is<Map>() || system.is<Lattice>()) time_ = {0, static_cast<double>(system.steps().count)};
    if (system.has_rates() && system.times().time != no_node) time_ = range_of_time(system);
    if (!graph_.delays().empty()) time_.low = -INFINITY;  // A history is a term of earlier times.
  }

  Interval of(Node term) const {
    return interval_of(graph_, term, [&](const Term& leaf) {
      if (leaf.op == Op::input) return inputs_.at(static_cast<std::size_t>(leaf.index));
      if (leaf.op == Op::uniform || leaf.op == Op::point_uniform) return Interval{0, 1};
      return leaf.op == Op::time ? time_ : Interval{};
    });
  }

 private:
  Interval range_of_time(const System& system) const {
    const Interval start = of(system.times().start);
    const Interval length = hull({0, 0}, of(system.times().time));
    // The stages of a symplectic method reach beyond its step.
    const bool overshoots = system.is<Ode>() && system.ode().method == Ode::Method::symplectic;
    const Interval step = overshoots ? of(system.times().dt) : Interval{0, 0};
    const double beyond = std::max(-step.low, step.high);
    return {start.low + length.low - beyond, start.high + length.high + beyond};
  }

  const Graph& graph_;
  std::vector<Interval> inputs_;
  Interval time_;
};

const Setting& entry_of(const Setting& section, const DataArray& array) {
  return *section.find("data")->find(array.name);
}

void refuse_swapped_angles(const Setting& section, const System& system, const GridArgument& argument) {
  const Term& term = system.graph[argument.node];
  const SourceAxis::Role role = argument.source().role;
  if (!system.sphere || term.op != Op::state || role == SourceAxis::Role::other) return;
  const bool is_longitude = role == SourceAxis::Role::longitude;
  const std::size_t other = is_longitude ? system.sphere->latitude : system.sphere->longitude;
  if (static_cast<std::size_t>(term.index) != other) return;
  entry_of(section, *argument.array)
      .fail_at_key(fmt::format("{} is given {} where it takes a {}; write {}", argument.array->name,
                               system.variables[other], is_longitude ? "longitude" : "latitude",
                               argument.array->gridded->call_text(argument.array->name)));
}

// One number would stand for two different moments.
void refuse_unlike_times(const Setting& section, const std::vector<GridArgument>& arguments) {
  std::map<Node, std::pair<const GridArgument*, TimeUnits>> first_use;
  for (const GridArgument& argument : arguments) {
    const auto units = parse_time_units(argument.source().units, argument.source().calendar);
    if (!units || argument.axis->period != 0) continue;
    const auto& [first, its_units] = first_use.try_emplace(argument.node, &argument, *units).first->second;
    if (its_units == *units || its_units.calendar != units->calendar) continue;
    entry_of(section, *argument.array)
        .fail_at_key(fmt::format(
            "{} and {} are given the same time, but one counts '{}' and the other '{}'; give "
            "{} the time {}*T + {} in place of T",
            first->array->name, argument.array->name, first->source().units, argument.source().units,
            argument.array->name, its_units.seconds / units->seconds, its_units.in(*units, 0)));
  }
}

// An error relative to a coordinate's own size would depend on where the grid has its zero.
void tie_tolerance_to_cells(System& system, const GridArgument& argument) {
  const Term& term = system.graph[argument.node];
  if (!system.is<Ode>() || !system.ode().adaptive || term.op != Op::state) return;
  const std::vector<double>& nodes = argument.axis->nodes;
  const double period = argument.axis->period;
  const auto count = static_cast<double>(nodes.size());
  const double cell = period != 0 ? period / count : (nodes.back() - nodes.front()) / (count - 1);
  std::optional<double>& atol = system.ode().atol[static_cast<std::size_t>(term.index)];
  if (!atol) atol = system.ode().rtol * cell;
}

void refer_to_needed_files(const Setting& entry, Gridded& data, const FileReader& read, Scan& scan) {
  GridSource& source = data.source;
  const auto need = [&](u64 file) {
    if (!source.references.contains(file))
      source.references[file] = refer_to({source.files[file], entry.key.span}, read, scan.files);
  };
  if (source.slices.empty() && !source.files.empty()) need(0);
  if (source.slices.empty()) return;
  if (data.axes[0].dimension != 0) return need(source.slices[0].file);
  for (const u64 index : data.axes[0].window.indices) {
    if (index != AxisWindow::no_index) need(source.slices[index].file);
  }
}

void require_room_for(const Setting& section, const std::vector<const DataArray*>& used) {
  double bytes = 0;
  Names sizes;
  for (const DataArray* array : used) {
    bytes += array->gridded->loaded_bytes();
    Names counts;
    for (const GriddedAxis& axis : array->gridded->axes) counts.push_back(grouped(axis.window.nodes.size()));
    sizes.push_back(fmt::format("{}: {}", array->name, join(counts, " x ")));
  }
  if (bytes <= static_cast<double>(host_memory())) return;
  section.find("data")->fail_at_key(fmt::format(
      "the scan needs {} of its data ({}), but this machine has {} of memory; shorten the orbit, or "
      "keep a region, as in within: {{lat: [20, 60]}}",
      readable_bytes(bytes), join(sizes, "; "), readable_bytes(static_cast<double>(host_memory()))));
}

}  // namespace

bool calls_gridded_data(const Graph& graph, const Nodes& terms) {
  return std::ranges::any_of(graph.needed_by(terms), [&](Node node) { return graph[node].calls_grid(); });
}

void plan_gridded_data(const Setting& section, const FileReader& read, Scan& scan) {
  System& system = scan.system;
  const std::vector<GridArgument> arguments = all_grid_arguments(system.graph);
  if (arguments.empty()) return;
  if (system.is<Ode>() && system.ode().method == Ode::Method::taylor) {
    for (const GridArgument& argument : arguments) {
      if ((system.graph[argument.node].depends & on_orbit) == 0) continue;
      entry_of(section, *argument.array)
          .fail_at_key(
              "taylor needs smooth equations, but interpolated data are pieced together; use "
              "orbit.method: tsit5");
    }
  }
  refuse_unlike_times(section, arguments);

  const ScanReach reach(scan);
  std::map<const GriddedAxis*, Interval> needed;
  for (const GridArgument& argument : arguments) {
    refuse_swapped_angles(section, system, argument);
    tie_tolerance_to_cells(system, argument);
    const Interval own = reach.of(argument.node);
    Interval& all = needed.try_emplace(argument.axis, own).first->second;
    all = hull(all, own);
  }
  std::vector<const DataArray*> used;
  for (const auto& array : system.graph.arrays()) {
    if (!array->gridded || !needed.contains(array->gridded->axes.data())) continue;
    std::vector<GriddedAxis>& axes = array->gridded->axes;
    for (GriddedAxis& axis : axes) axis.choose_window(needed.at(&axis), &axis == &axes.back());
    used.push_back(array.get());
  }
  // A stored scan must open on any machine.
  if (read.folder) require_room_for(section, used);
  for (const DataArray* array : used)
    refer_to_needed_files(entry_of(section, *array), *array->gridded, read, scan);
}

}  // namespace dynscan
