#include "store/structure.hpp"

#include <fmt/core.h>
#include <hdf5_hl.h>

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

Handle type_of(const Variable& variable) {
  switch (variable.type) {
    case DataType::u8: return Handle(H5Tcopy(H5T_NATIVE_UINT8));
    case DataType::i32: return Handle(H5Tcopy(H5T_NATIVE_INT32));
    case DataType::i64: return Handle(H5Tcopy(H5T_NATIVE_INT64));
    case DataType::u64: return Handle(H5Tcopy(H5T_NATIVE_UINT64));
    case DataType::f32: return Handle(H5Tcopy(H5T_NATIVE_FLOAT));
    case DataType::f64: return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    case DataType::label: return h5::text_type();
    case DataType::text: break;
  }
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, variable.value_bytes));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

void write_attributes(hid_t object, const Attributes& attributes) {
  for (const auto& attribute : attributes) {
    if (attribute.first == "flag_values") {  // The CF conventions want them in the type of their dataset.
      h5::set_attribute(object, "flag_values", std::get<std::vector<std::int64_t>>(attribute.second),
                        Handle(H5Dget_type(object)));
      continue;
    }
    std::visit([&](const auto& value) { h5::set_attribute(object, attribute.first.c_str(), value); },
               attribute.second);
  }
}

void attach_scales(hid_t file, hid_t dataset, const Variable& variable) {
  for (unsigned i = 0; i < variable.dimensions.size(); ++i)
    check(H5DSattach_scale(dataset, h5::open(file, variable.dimensions[i]), i));
}

void write_coordinate(hid_t file, const Variable& coordinate) {
  const Handle type = type_of(coordinate);
  const Handle dataset = h5::make_dataset(file, coordinate.name, type,
                                          h5::Shape(coordinate.shape.begin(), coordinate.shape.end()));
  std::vector<const char*> labels;
  for (const std::string& label : coordinate.labels) labels.push_back(label.c_str());
  const void* values = labels.empty() ? coordinate.data.get() : labels.data();
  if (values != nullptr) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  if (coordinate.name == coordinate.dimensions[0]) {
    // The second name tells netCDF readers that the scale has no values.
    const std::string name =
        values != nullptr
            ? coordinate.name
            : fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", coordinate.shape[0]);
    check(H5DSset_scale(dataset, name.c_str()));
  } else {
    attach_scales(file, dataset, coordinate);
  }
  write_attributes(dataset, coordinate.attributes);
}

void write_result(hid_t file, const Variable& variable, const Result& result, const StorageChoice& storage) {
  const std::string group = variable.name.substr(0, variable.name.find('/'));
  if (group != variable.name && !h5::exists(file, group)) h5::make_group(file, group);
  const h5::Shape shape(variable.shape.begin(), variable.shape.end());
  const Handle dataset =
      h5::make_dataset(file, variable.name, type_of(variable), shape, storage(result, shape));
  attach_scales(file, dataset, variable);
  write_attributes(dataset, variable.attributes);
}

void write_inputs(hid_t file, const InputFiles& files) {
  if (files.empty()) return;
  const Handle group = h5::make_group(file, "inputs");
  int number = 0;
  for (const auto& [name, content] : files) {
    const std::string_view bytes = content.bytes();
    const Handle dataset =
        h5::make_dataset(group, fmt::format("file{}", number++), H5T_NATIVE_UINT8, {bytes.size()});
    check(H5Dwrite(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
    h5::set_attribute(dataset, "name", name);
  }
}

}  // namespace

void write_structure(hid_t file, const Scan& scan, const Provenance& provenance,
                     const StorageChoice& storage) {
  Dataset dataset = describe_scan(scan);
  describe_origin(provenance, dataset);
  write_attributes(file, dataset.attributes);
  write_inputs(file, scan.files);
  for (const Variable& coordinate : dataset.coordinates) write_coordinate(file, coordinate);
  for (const Variable& variable : dataset.results)
    write_result(file, variable, scan.results[static_cast<std::size_t>(scan.result_index(variable.name))],
                 storage);
}

}  // namespace dynscan
