#include "config/read_axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "config/arrays/array.hpp"
#include "config/columns.hpp"
#include "config/read_samples.hpp"
#include "config/table.hpp"
#include "config/text_file.hpp"
#include "model/syntax.hpp"

namespace dynscan {
namespace {

constexpr u64 most_points = u64{1} << 62;
constexpr std::size_t most_axes = 24;  // HDF5 allows 32 dimensions, and a grid may need 8.
constexpr double largest_output = 4e18;
constexpr double largest_unit = 16e9;

Names scannable_names(const System& system) {
  Names names = system.parameters;
  names.insert(names.end(), system.variables.begin(), system.variables.end());
  return names;
}

void take_values(Numbers values, const Setting& where, Axis& axis) {
  if (values.empty()) where.fail(fmt::format("the axis {} is empty; list at least one value", axis.name));
  axis.kind = Axis::Kind::list;
  axis.points = values.size();
  axis.table = std::move(values);
}

void read_range(Setting& setting, Axis& axis) {
  axis.from = setting.require("from", "0").number();
  axis.to = setting.require("to", "1").number();
  Setting& points = setting.require("points", "100");
  if (points.word().value == "0")
    points.fail(fmt::format("the axis {} is empty; give it at least 1 point", axis.name));
  axis.points = points.count(1);
  axis.intervals = axis.points - (setting.get("endpoint", "true").flag() ? 1 : 0);
  if (axis.from == axis.to && axis.points > 1) {
    setting.fail(fmt::format("the axis {} is empty: it runs from {} to {}; widen it, or give it 1 point",
                             axis.name, axis.from, axis.to));
  }
  if (setting.get("spacing", "linear").choice({"linear", "log"}) == 0) {
    if (!std::isfinite((std::abs(axis.from) + std::abs(axis.to)) * static_cast<double>(axis.points))) {
      setting.fail(
          fmt::format("the axis {} overflows double precision; narrow it, or use spacing: log", axis.name));
    }
    return;
  }
  if (axis.from == 0 || axis.to == 0 || (axis.from < 0) != (axis.to < 0)) {
    setting.fail(fmt::format("the log axis {} runs from {} to {}; both ends must be on one side of 0",
                             axis.name, axis.from, axis.to));
  }
  axis.kind = Axis::Kind::geometric;
  axis.table = geometric_factors(axis.from, axis.to, axis.intervals);
}

[[noreturn]] void refuse_name(const Setting& axis, const System& system) {
  axis.fail_at_key(fmt::format("the axis '{}' is neither a parameter nor a variable; {}", axis.key.value,
                               suggest(axis.key.value, scannable_names(system))));
}

Table read_table_file(Setting& axis, const FileReader& read, Scan& scan) {
  const Setting& file = *axis.as_map({"file", "carry"}).find("file");
  const Text& name = file.word();
  const std::string_view bytes = (scan.files[name.value] = read(name, largest_table)).bytes();
  if (is_npy(bytes)) {
    // A single column was most likely meant for an axis whose name is misspelt.
    if (read_npy(file, bytes, most_array_values).shape.size() == 1) refuse_name(axis, scan.system);
    file.fail(fmt::format("{0} does not name its columns; give each its own file, as in {{a: {{file: {0}}}}}",
                          name.value));
  }
  return parse_table(decode_text(name.value, bytes), scannable_names(scan.system));
}

void take_table(Table table, Axis& axis) {
  axis.kind = Axis::Kind::table;
  axis.points = table.values.size() / table.columns.size();
  axis.targets = std::move(table.columns);
  axis.table = std::move(table.values);
}

Axis read_axis(Setting& setting, const FileReader& read, Scan& scan) {
  Axis axis{.name = setting.key.value, .targets = {setting.key.value}};
  const Names names = scannable_names(scan.system);
  if (is_sample_or_realisations(setting)) return read_sample_or_realisations(setting, names, scan);
  const bool scannable = index_of(names, axis.name).has_value();
  const bool in_file = setting.kind == Setting::Kind::map && setting.find("file") != nullptr;
  if (in_file ? !(scannable && names_npy(setting)) : !scannable && has_columns(setting)) {
    if (!is_name(axis.name) || scannable) {
      setting.fail_at_key("a table's axis needs a name of its own; write point: {file: ...}");
    }
    take_table(
        in_file ? read_table_file(setting, read, scan) : read_columns(setting, names, read, scan.files),
        axis);
    return axis;
  }
  if (!scannable) refuse_name(setting, scan.system);
  axis.in_bundle = index_of(scan.system.variables, axis.name).has_value();
  if (setting.kind == Setting::Kind::list) {
    take_values(read_column(setting, read, scan.files), setting, axis);
  } else if (in_file) {
    take_values(read_npy_column(*setting.as_map({"file", "carry"}).find("file"), read, scan.files), setting,
                axis);
  } else if (setting.kind != Setting::Kind::map) {
    setting.fail(fmt::format(
        "the axis {} must be a range, as in {{from: 0, to: 1, points: 100}}, or a list, as in [0.5]",
        axis.name));
  } else if (setting.find("values") != nullptr) {
    Setting& values = *setting.as_map({"values", "carry"}).find("values");
    take_values(read_column(values, read, scan.files), values, axis);
  } else {
    read_range(setting.as_map({"from", "to", "points", "endpoint", "spacing", "carry", "values", "file"}),
               axis);
  }
  return axis;
}

void check_targets(const Setting& setting, const Axis& axis, const Scan& scan) {
  for (const Axis& earlier : scan.axes) {
    for (const std::string& target : axis.targets) {
      if (!index_of(earlier.targets, target)) continue;
      setting.fail_at_key(
          fmt::format("both {} and {} set '{}'; scan it in one of them", earlier.name, axis.name, target));
    }
  }
  if (!scan.single_precision) return;
  const auto overflows = [](const auto& range) {
    return std::max(std::abs(range.from), std::abs(range.to)) > FLT_MAX;
  };
  if (overflows(axis) || std::ranges::any_of(axis.sample_columns, overflows) ||
      (axis.is_listed() && !axis.table.all_within(FLT_MAX))) {
    setting.fail(fmt::format("the axis {} overflows single precision; use precision: double", axis.name));
  }
}

bool carries(Setting& axis) { return axis.find("carry") != nullptr && axis.find("carry")->flag(); }

// `rest_carry` tells that all later axes carry. The state then goes on from the end of one line to the next.
void read_carry(Setting& setting, const Axis& axis, bool rest_carry, Scan& scan) {
  Setting* carry = setting.kind == Setting::Kind::map ? setting.find("carry") : nullptr;
  if (carry == nullptr) return;
  if (!carry->flag()) return setting.erase("carry");
  if (!rest_carry) {
    carry->fail(fmt::format(
        "only the last axis can carry, unless all after it do too; move {} to the end of `scan`", axis.name));
  }
  for (const std::string& target : axis.targets) {
    if (!index_of(scan.system.variables, target)) continue;
    carry->fail(fmt::format(
        "the axis {} sets the variable {}, which carrying would overwrite; carry along a parameter",
        axis.name, target));
  }
  scan.layout.line_points *= axis.points;
}

void check_order(const Setting& axes, const Scan& scan) {
  const auto parameter = [](const Axis& axis) { return !axis.in_bundle; };
  if (std::is_partitioned(scan.axes.begin(), scan.axes.end(), parameter)) return;
  Names order;
  for (const bool in_bundle : {false, true}) {
    for (const Axis& axis : scan.axes) {
      if (axis.in_bundle == in_bundle) order.push_back(axis.name);
    }
  }
  const bool has_realisations =
      std::ranges::any_of(scan.axes, [](const Axis& axis) { return axis.kind == Axis::Kind::realisations; });
  axes.find(std::find_if_not(scan.axes.begin(), scan.axes.end(), parameter)->name)
      ->fail_at_key("with a result for each bundle, axes that name variables must come last" +
                    std::string(has_realisations ? ", and so must realisations" : "") + "; order them as " +
                    join(order) + (scan.layout.line_points > 1 ? ", without carry" : ""));
}

void check_names(const Setting& axes, const Scan& scan) {
  Names taken{"checkpoint", "inputs"};
  if (scan.mesh)
    taken.insert(taken.end(), {"mesh_x", "mesh_y", "mesh_z", "mesh_cells", "mesh_cell", "mesh_cell_node"});
  for (const Result& result : scan.results) {
    taken.push_back(result.name.substr(0, result.name.find('/')));
    for (const Dimension& dimension : result.dimensions) taken.push_back(dimension.name);
  }
  for (const Axis& axis : scan.axes) {
    Names names = axis.targets;
    names.push_back(axis.name);
    for (const std::string& name : names) {
      if (!index_of(taken, name)) continue;
      axes.find(axis.name)->fail_at_key(fmt::format(
          "'{}' cannot be scanned, because the output has a dataset of that name; rename it", name));
    }
  }
}

}  // namespace

void read_axes(Setting& axes, const FileReader& read, Scan& scan) {
  axes.as_open_map("{a: {from: 0, to: 1, points: 100}}", true);
  if (axes.items.size() > most_axes)
    axes.fail(fmt::format("a scan may have {} axes; put the points in a table", most_axes));
  for (Setting& setting : axes.items) {
    Axis axis = read_axis(setting, read, scan);
    check_targets(setting, axis, scan);
    const auto later = std::next(axes.items.begin(), static_cast<std::ptrdiff_t>(scan.axes.size()) + 1);
    read_carry(setting, axis, std::all_of(later, axes.items.end(), carries), scan);
    if (axis.points > most_points / scan.layout.points) {
      setting.fail(fmt::format("with the axis {} the number of points overflows; a scan may have {}",
                               axis.name, grouped(most_points)));
    }
    scan.layout.points *= axis.points;
    if (axis.in_bundle) scan.layout.bundle_points *= axis.points;
    scan.axes.push_back(std::move(axis));
  }
}

void check_axes_against_results(const Setting& axes, Scan& scan) {
  if (scan.accumulators.empty()) {
    scan.layout.bundle_points = 1;
  } else {
    check_order(axes, scan);
  }
  check_names(axes, scan);
  for (const Axis& axis : scan.axes) {
    const double bytes =
        sizeof(double) * static_cast<double>(axis.points) * static_cast<double>(axis.targets.size());
    if (!axis.is_sample() || !axis.is_stored || bytes <= largest_table) continue;
    axes.find(axis.name)->fail(
        fmt::format("the columns of {} would take {}, and may take {}; use fewer points, or reduce over them "
                    "without keep",
                    axis.name, readable_bytes(bytes), readable_bytes(largest_table)));
  }
  if (scan.output_bytes() > largest_output) {
    axes.fail(fmt::format("the output would take {}, more than a file can hold; scan fewer points",
                          readable_bytes(scan.output_bytes())));
  }
  const double line_bytes = scan.output_bytes() / static_cast<double>(scan.layout.units());
  if (scan.layout.line_points > 1 && line_bytes > largest_unit) {
    axes.items.back().fail(
        fmt::format("one carried line is held in memory, and its results would take {}; give it fewer points",
                    readable_bytes(line_bytes)));
  }
}

}  // namespace dynscan
