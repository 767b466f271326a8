#include "cli/listing.hpp"

#include <fmt/core.h>

#include "data/gridded.hpp"
#include "model/data_array.hpp"
#include "store/output.hpp"

namespace dynscan {
namespace {

std::string describe(const Axis& axis) {
  const std::string points = fmt::format("{}: {}", axis.name, counted(axis.points, "point"));
  if (axis.kind == Axis::Kind::table) return points + " from a table of " + join(axis.targets);
  if (axis.kind == Axis::Kind::list) return points + " from a list";
  if (!axis.is_range()) return axis.name + ": " + axis.describe_drawn();
  return fmt::format("{} in [{}, {}{}{}", points, axis.from, axis.to,
                     axis.intervals < axis.points ? "]" : ")",
                     axis.kind == Axis::Kind::geometric ? ", log spacing" : "");
}

void print_gridded_data(const Scan& scan) {
  std::string_view label = "data";
  for (const auto& array : scan.system.graph.arrays()) {
    if (!array->gridded || !array->gridded->is_used()) continue;
    const Gridded& data = *array->gridded;
    Names counts;
    for (const GriddedAxis& axis : data.axes) counts.push_back(grouped(axis.window.nodes.size()));
    print_field(std::exchange(label, ""),
                fmt::format("{}: {}; the scan needs {} nodes, {}", data.call_text(array->name),
                            data.extent_text(), join(counts, " x "), readable_bytes(data.loaded_bytes())));
    for (const GriddedAxis& axis : data.axes) {
      const SourceAxis& source = data.source_of(axis);
      if (source.units.find(" since ") != std::string::npos)
        print_field("", fmt::format("  {} is in {}", source.name, source.units));
    }
  }
}

}  // namespace

void print_field(std::string_view label, std::string_view text) { fmt::print("{:<10}{}\n", label, text); }

std::string type_name(const Result& result) {
  if (result.type == ValueType::text) return fmt::format("S{}", result.text_length);
  return Names{"uint8", "int32", "uint64", "float32", "float64"}[static_cast<std::size_t>(result.type)];
}

void print_scan(const Scan& scan) {
  print_field("system",
              fmt::format("{} in {}; {} precision", scan.resolved.find("system")->find("type")->text.value,
                          join(scan.system.variables), scan.single_precision ? "single" : "double"));
  print_gridded_data(scan);
  Names orbit;
  for (const Setting& item : scan.resolved.find("orbit")->items)
    orbit.push_back(item.key.value + " " + item.text.value);
  if (scan.system.is<Ode>())
    orbit.emplace_back(scan.system.ode().adaptive ? "adaptive steps" : "fixed steps");
  print_field("orbit", join(orbit));
  print_field("points", grouped(scan.layout.points) + (scan.layout.line_points == 1 ? ""
                                                       : scan.layout.line_points > scan.axes.back().points
                                                           ? ", carried from line to line"
                                                           : ", carried along the last axis"));
  for (const Axis& axis : scan.axes) print_field("", describe(axis));
  if (scan.refine) {
    Names by;
    for (const std::size_t result : scan.refine->by) by.push_back(scan.results[result].name);
    print_field("refine", fmt::format("by {}, from {} points a side", join(by), scan.refine->start));
  }
  std::string_view label = "results";
  for (const Result& result : scan.results) {
    if (result.role == Result::Role::scratch) continue;
    Names dimensions;
    for (const auto& [name, size] : dimensions_of(scan, result))
      dimensions.push_back(fmt::format("{}: {}", name, size));
    print_field(std::exchange(label, ""),
                fmt::format("{} ({}) {}", result.name, join(dimensions), type_name(result)));
  }
}

}  // namespace dynscan
