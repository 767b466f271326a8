#include "store/description.hpp"

#include <algorithm>
#include <sstream>

#include "config/yaml.hpp"
#include "store/output.hpp"
#include "store/stored_mesh.hpp"

namespace dynscan {
namespace {

// A longer range is given by its formula.
constexpr u64 longest_coordinates = 10'000'000;

DataType data_type_of(ValueType type) {
  switch (type) {
    case ValueType::u8: return DataType::u8;
    case ValueType::i32: return DataType::i32;
    case ValueType::u64: return DataType::u64;
    case ValueType::f32: return DataType::f32;
    case ValueType::f64: return DataType::f64;
    case ValueType::text: break;
  }
  return DataType::text;
}

Variable coordinate_named(const std::string& name, u64 size, DataType type) {
  return {.name = name, .dimensions = {name}, .shape = {size}, .type = type};
}

Variable indices_named(const std::string& name, u64 size) {
  return with_values(coordinate_named(name, size, DataType::i64),
                     [](u64 i) { return static_cast<std::int64_t>(i); });
}

Attributes range_attributes(double from, double to, u64 intervals, bool geometric) {
  return {{"from", from},
          {"to", to},
          {"intervals", static_cast<std::int64_t>(intervals)},
          {"spacing", geometric ? "log" : "linear"}};
}

// The scale of an axis that only numbers its points.
Variable describe_numbered_axis(const Axis& axis) {
  if (axis.targets.empty()) return describe_numbers(axis.name, axis.points);
  Variable scale = indices_named(axis.name, axis.points);
  if (axis.is_sample())
    scale.attributes.emplace_back("sampling", axis.kind == Axis::Kind::sobol ? "sobol" : "random");
  return scale;
}

void describe_axis(const Axis& axis, std::vector<Variable>& coordinates) {
  if (!axis.is_stored) return;
  const std::size_t scale = coordinates.size();
  if (axis.is_numbered()) coordinates.push_back(describe_numbered_axis(axis));
  for (const std::string& target : axis.targets) {
    Variable coordinate = coordinate_named(axis.name, axis.points, DataType::f64);
    coordinate.name = target;
    if (axis.is_range())
      coordinate.attributes =
          range_attributes(axis.from, axis.to, axis.intervals, axis.kind == Axis::Kind::geometric);
    if (axis.is_sample())
      coordinate.attributes = {
          {"spacing", axis.sample_columns[coordinates.size() - scale - 1].geometric ? "log" : "linear"}};
    if (!axis.is_range() || axis.points <= longest_coordinates)
      coordinate.data = take_block(axis.points * sizeof(double));
    coordinates.push_back(coordinate);
  }
  coordinates[scale].attributes.emplace_back("role", "axis");
}

Variable describe_dimension(const Dimension& dimension) {
  Variable coordinate = coordinate_named(dimension.name, dimension.size, DataType::f64);
  if (!dimension.labels.empty()) {
    coordinate.type = DataType::label;
    coordinate.labels = dimension.labels;
  } else if (dimension.range) {
    coordinate = with_values(coordinate, [&](u64 i) { return dimension.coordinate(i); });
    if (dimension.role == "bin")
      coordinate.attributes = {{"from", dimension.range->first}, {"to", dimension.range->second}};
  } else {
    coordinate = indices_named(dimension.name, dimension.size);
  }
  coordinate.attributes.emplace_back("role", std::string(dimension.role));
  return coordinate;
}

void describe_meaning(const Scan& scan, const Meaning& meaning, Variable& variable) {
  auto& attributes = variable.attributes;
  attributes.emplace_back("long_name", meaning.long_name);
  if (!meaning.plot.empty()) attributes.emplace_back("plot", meaning.plot);
  if (!meaning.codes.empty()) {
    std::vector<std::int64_t> values;
    Names words;
    for (const auto& [value, word] : meaning.codes) {
      values.push_back(value);
      words.emplace_back(word);
    }
    attributes.emplace_back("flag_values", values);
    attributes.emplace_back("flag_meanings", join(words, " "));
  }
  if (!meaning.nan_meaning.empty()) attributes.emplace_back("nan_meaning", meaning.nan_meaning);
  Names ancillaries;
  std::istringstream names(meaning.ancillary);
  for (std::string name; names >> name;) {
    if (scan.result_index(name) >= 0) ancillaries.push_back(name);
  }
  if (!ancillaries.empty()) attributes.emplace_back("ancillary_variables", join(ancillaries, " "));
  if (meaning.resolution) attributes.emplace_back("resolution", *meaning.resolution);
}

Variable describe_result(const Scan& scan, const Result& result, const Mesh* mesh) {
  Variable variable{
      .name = result.name, .type = data_type_of(result.type), .value_bytes = result.value_bytes()};
  for (const auto& [name, size] : dimensions_of(scan, result)) {
    variable.dimensions.push_back(name);
    variable.shape.push_back(size);
  }
  variable.attributes.emplace_back("description", result.description);
  variable.attributes.emplace_back("per", result.per_bundle ? "bundle" : "point");
  describe_meaning(scan, result.meaning, variable);
  Names columns;
  for (const Axis& axis : scan.axes) {
    if (axis.is_numbered() && !(result.per_bundle && axis.in_bundle))
      columns.insert(columns.end(), axis.targets.begin(), axis.targets.end());
  }
  if (mesh != nullptr && place_of_nodes(scan, result))
    columns.push_back(join(mesh_coordinate_names(mesh->dimension), " "));
  if (!columns.empty()) variable.attributes.emplace_back("coordinates", join(columns, " "));
  return variable;
}

}  // namespace

Variable describe_numbers(const std::string& name, u64 size) {
  if (size <= longest_coordinates) return indices_named(name, size);
  Variable scale = coordinate_named(name, size, DataType::f64);
  scale.attributes = range_attributes(0, static_cast<double>(size - 1), size - 1, false);
  return scale;
}

std::vector<std::pair<std::string, u64>> dimensions_of(const Scan& scan, const Result& result) {
  std::vector<std::pair<std::string, u64>> dimensions;
  for (const Axis& axis : scan.axes) {
    if (!result.per_bundle || !axis.in_bundle) dimensions.emplace_back(axis.name, axis.points);
  }
  for (const Dimension& dimension : result.dimensions)
    dimensions.emplace_back(dimension.name, dimension.size);
  return dimensions;
}

Dataset describe_scan(const Scan& scan) {
  Dataset dataset = describe_without_axis_values(scan);
  add_axis_values(scan, dataset);
  return dataset;
}

void add_axis_values(const Scan& scan, Dataset& dataset) {
  auto coordinate = dataset.coordinates.begin();
  for (const Axis& axis : scan.axes) {
    if (!axis.is_stored) continue;
    if (axis.is_numbered()) ++coordinate;
    for (std::size_t column = 0; column < axis.targets.size(); ++column, ++coordinate) {
      if (coordinate->data) axis.write_values(column, coordinate->values<double>());
    }
  }
}

Dataset describe_without_axis_values(const Scan& scan) {
  Dataset dataset{.attributes = {{"format_version", format_version}, {"config", to_yaml(scan.resolved)}}};
  for (const Axis& axis : scan.axes) describe_axis(axis, dataset.coordinates);
  const auto nodes = nodes_of(scan);
  const std::shared_ptr<const Mesh> mesh = nodes ? scan.mesh() : nullptr;
  for (const Result& result : scan.results) {
    if (result.role == Result::Role::scratch) continue;
    for (const Dimension& dimension : result.dimensions) {
      const auto is_it = [&](const Variable& known) { return known.name == dimension.name; };
      if (std::none_of(dataset.coordinates.begin(), dataset.coordinates.end(), is_it))
        dataset.coordinates.push_back(describe_dimension(dimension));
    }
    dataset.results.push_back(describe_result(scan, result, mesh.get()));
  }
  if (mesh) describe_mesh(*mesh, nodes->first, dataset.coordinates);
  return dataset;
}

void describe_origin(const Provenance& provenance, Dataset& dataset) {
  dataset.attributes.insert(dataset.attributes.end(),
                            {{"dynscan_version", provenance.version},
                             {"arithmetic_revision", static_cast<std::int64_t>(provenance.revision)},
                             {"backend", provenance.backend},
                             {"device", provenance.device},
                             {"created", provenance.started}});
}

}  // namespace dynscan
