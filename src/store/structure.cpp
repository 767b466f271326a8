#include "store/structure.hpp"

#include <fmt/core.h>
#include <hdf5_hl.h>

#include <algorithm>

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

// A longer range is given by its formula.
constexpr u64 longest_coordinates = 10'000'000;

Handle type_of(const Result& result) {
  switch (result.type) {
    case ValueType::u8: return Handle(H5Tcopy(H5T_NATIVE_UINT8));
    case ValueType::i32: return Handle(H5Tcopy(H5T_NATIVE_INT32));
    case ValueType::u64: return Handle(H5Tcopy(H5T_NATIVE_UINT64));
    case ValueType::f32: return Handle(H5Tcopy(H5T_NATIVE_FLOAT));
    case ValueType::f64: return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    case ValueType::text: break;
  }
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, result.text_length));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

template <class F>
Handle write_values(hid_t file, const std::string& name, hid_t type, u64 size, F value_at) {
  std::vector<decltype(value_at(0))> values(size);
  for (u64 i = 0; i < size; ++i) values[i] = value_at(i);
  Handle dataset = h5::make_dataset(file, name, type, {size});
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

Handle write_indices(hid_t file, const std::string& name, u64 size) {
  return write_values(file, name, H5T_NATIVE_INT64, size, [](u64 i) { return static_cast<std::int64_t>(i); });
}

Handle write_axis_values(hid_t file, const Axis& axis, std::size_t column) {
  return write_values(file, axis.targets[column], H5T_NATIVE_DOUBLE, axis.points,
                      [&](u64 i) { return axis.value(i, column); });
}

void write_axis(hid_t file, const Axis& axis) {
  if (axis.kind == Axis::Kind::table) {
    const Handle rows = write_indices(file, axis.name, axis.points);
    check(H5DSset_scale(rows, axis.name.c_str()));
    for (std::size_t column = 0; column < axis.targets.size(); ++column) {
      check(H5DSattach_scale(write_axis_values(file, axis, column), rows, 0));
    }
    return;
  }
  const bool formula = axis.kind != Axis::Kind::list && axis.points > longest_coordinates;
  const Handle scale = formula ? h5::make_dataset(file, axis.name, H5T_NATIVE_DOUBLE, {axis.points})
                               : write_axis_values(file, axis, 0);
  // This name tells netCDF readers that the scale has no values.
  const std::string name =
      formula ? fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", axis.points)
              : axis.name;
  check(H5DSset_scale(scale, name.c_str()));
  if (axis.kind == Axis::Kind::list) return;
  h5::set_attribute(scale, "from", axis.from);
  h5::set_attribute(scale, "to", axis.to);
  h5::set_attribute(scale, "intervals", static_cast<std::int64_t>(axis.intervals));
  h5::set_attribute(scale, "spacing", std::string(axis.kind == Axis::Kind::linear ? "linear" : "log"));
}

Handle write_coordinates(hid_t file, const Dimension& dimension) {
  const u64 size = dimension.size;
  if (!dimension.labels.empty()) {
    return write_values(file, dimension.name, h5::text_type(), size,
                        [&](u64 i) { return dimension.labels[i].c_str(); });
  }
  if (!dimension.range) return write_indices(file, dimension.name, size);
  const double from = dimension.range->first;
  const double to = dimension.range->second;
  Handle centres = write_values(file, dimension.name, H5T_NATIVE_DOUBLE, size,
                                [&](u64 i) { return dimension.coordinate(i); });
  if (dimension.of_sites) return centres;
  h5::set_attribute(centres, "from", from);
  h5::set_attribute(centres, "to", to);
  return centres;
}

void write_result(hid_t file, const Scan& scan, const Result& result, const StorageChoice& storage) {
  for (const Dimension& dimension : result.dimensions) {
    if (h5::exists(file, dimension.name)) continue;
    const Handle scale = write_coordinates(file, dimension);
    check(H5DSset_scale(scale, dimension.name.c_str()));
    if (dimension.of_sites) h5::set_attribute(scale, "role", std::string("site"));
  }
  const std::string group = result.name.substr(0, result.name.find('/'));
  if (group != result.name && !h5::exists(file, group)) h5::make_group(file, group);
  const auto dimensions = dimensions_of(scan, result);
  h5::Shape shape;
  for (const auto& dimension : dimensions) shape.push_back(dimension.second);
  const Handle dataset = h5::make_dataset(file, result.name, type_of(result), shape, storage(result, shape));
  for (unsigned i = 0; i < dimensions.size(); ++i)
    check(H5DSattach_scale(dataset, h5::open(file, dimensions[i].first), i));
  h5::set_attribute(dataset, "description", result.description);
  Names columns;
  for (const Axis& axis : scan.axes) {
    if (axis.kind == Axis::Kind::table)
      columns.insert(columns.end(), axis.targets.begin(), axis.targets.end());
  }
  if (!columns.empty()) h5::set_attribute(dataset, "coordinates", join(columns, " "));
}

void write_inputs(hid_t file, const InputFiles& files) {
  if (files.empty()) return;
  const Handle group = h5::make_group(file, "inputs");
  int number = 0;
  for (const auto& [name, bytes] : files) {
    const Handle dataset =
        h5::make_dataset(group, fmt::format("file{}", number++), H5T_NATIVE_UINT8, {bytes.size()});
    check(H5Dwrite(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
    h5::set_attribute(dataset, "name", name);
  }
}

}  // namespace

std::vector<std::pair<std::string, u64>> dimensions_of(const Scan& scan, const Result& result) {
  std::vector<std::pair<std::string, u64>> dimensions;
  for (const Axis& axis : scan.axes) {
    if (!result.per_bundle || !axis.in_bundle) dimensions.emplace_back(axis.name, axis.points);
  }
  for (const Dimension& dimension : result.dimensions)
    dimensions.emplace_back(dimension.name, dimension.size);
  return dimensions;
}

void write_structure(hid_t file, const Scan& scan, const Provenance& provenance,
                     const StorageChoice& storage) {
  const StoredScan stored = to_stored(scan);
  h5::set_attribute(file, "format_version", format_version);
  h5::set_attribute(file, "dynscan_version", provenance.version);
  h5::set_attribute(file, "arithmetic_revision", static_cast<std::int64_t>(provenance.revision));
  h5::set_attribute(file, "config", stored.yaml);
  h5::set_attribute(file, "backend", provenance.backend);
  h5::set_attribute(file, "device", provenance.device);
  h5::set_attribute(file, "created", provenance.started);
  write_inputs(file, stored.files);
  for (const Axis& axis : scan.axes) write_axis(file, axis);
  for (const Result& result : scan.results) {
    if (result.role != Result::Role::scratch) write_result(file, scan, result, storage);
  }
}

}  // namespace dynscan
