#include "config/read_grid_source.hpp"

#include <fmt/core.h>

#include "config/columns.hpp"
#include "config/references.hpp"
#include "data/series.hpp"
#include "kernels/axis.hpp"

namespace dynscan {
namespace {

constexpr std::string_view coordinates_example = "{y: [0, 1, 3], x: {from: 0, to: 2}}";

std::vector<const Setting*> file_names(const Setting& file) {
  std::vector<const Setting*> names;
  for (const Setting& item : file.items) names.push_back(&item);
  if (file.kind != Setting::Kind::list || names.empty()) names = {&file};
  for (const Setting* name : names) {
    if (name->word().value.find("://") != std::string::npos)
      name->fail(name->text.value + " is a URL, but data must be a local file; download it first");
  }
  return names;
}

GridSource describe_npy(const Setting& name, const FileReader& read) {
  const std::string& path = name.text.value;
  FileReference file{.name = path, .path = *read.folder / path};
  if (read.given->contains(path)) file.in_memory = read.given->at(path);
  const DataBlock content = file.unchecked_content();
  if (!is_npy(content.bytes)) throw InputError(path + " is not a NumPy file; write it with numpy.save");
  GridSource source{.files = {path}, .npy = npy_layout(name, content.bytes)};
  if (source.npy.shape.empty()) throw InputError(path + " holds a single number, without dimensions");
  source.fits_floats = source.npy.fits_floats();
  for (const u64 size : source.npy.shape) source.axes.push_back({.size = size});
  return source;
}

GridSource describe_series(const Setting& entry, const Setting& file, const FileReader& read) {
  Names names;
  for (const Setting* pattern : file_names(file)) {
    if (read.given->contains(pattern->text.value))
      throw InputError("a netCDF file must be on the disk; give " + pattern->text.value + " by its path");
    const Names found = matching_files(pattern->text.value, *read.folder);
    if (found.empty()) throw InputError("no file matches " + (*read.folder / pattern->text.value).string());
    names.insert(names.end(), found.begin(), found.end());
  }
  for (const std::string& name : names) read.used->push_back(std::filesystem::absolute(*read.folder / name));
  std::map<std::string, std::string> named;
  if (const Setting* coordinates = entry.find("coordinates")) {
    for (const Setting& item : coordinates->items) {
      if (item.kind == Setting::Kind::scalar) named[item.key.value] = item.text.value;
    }
  }
  return describe_netcdf(names, *read.folder, entry.find("variable")->text.value, named);
}

GridSource source_in_files(Setting& entry, const Setting& file, const FileReader& read, InputFiles& files) {
  const bool in_npy = file_names(file)[0] == &file && file.text.value.ends_with(".npy");
  if (!in_npy) entry.get("variable", entry.key.value).word();
  const auto describe = [&] {
    try {
      return (in_npy ? describe_npy(file, read) : describe_series(entry, file, read)).summary();
    } catch (const std::runtime_error& error) {
      // Those about a NumPy file's header say where they are already.
      if (std::string_view(error.what()).find('\n') != std::string::npos) throw;
      file.fail(error.what());
    }
  };
  return GridSource::from_summary(remembered(entry.path, read, files, describe));
}

GridSource source_in_list(Setting& values) {
  Array array = read_nested_lists(values);
  GridSource source{.listed = std::move(array.values)};
  for (const u64 size : array.shape) source.axes.push_back({.size = size});
  return source;
}

std::vector<double> read_coordinates(Setting& item, u64 size, const FileReader& read, InputFiles& files) {
  if (size > most_axis_nodes)
    item.fail(fmt::format("the data have {} values along it; an axis may have {}", grouped(size),
                          grouped(most_axis_nodes)));
  std::vector<double> coordinates;
  if (item.kind == Setting::Kind::map && !names_npy(item)) {
    const double from = item.as_map({"from", "to"}).require("from", "0").number();
    const double to = item.require("to", "1").number();
    for (u64 i = 0; i < size; ++i)
      coordinates.push_back(dyn::linear_value(from, to, std::max<u64>(size - 1, 1), i));
    return coordinates;
  }
  const Numbers column = read_column(item, read, files);
  if (column.size() != size) {
    item.fail(fmt::format("{} has {}, but the data have {} along that dimension", item.title(),
                          counted(column.size(), "value"), grouped(size)));
  }
  return {column.begin(), column.end()};
}

// An array's dimensions are named by its coordinates, in their order.
void name_dimensions(Setting& entry, GridSource& source) {
  if (const Setting* variable = entry.find("variable"))
    variable->fail_at_key("only a netCDF file has variables");
  Setting& coordinates =
      entry.require("coordinates", coordinates_example).as_open_map(coordinates_example, true);
  if (coordinates.items.size() != source.axes.size()) {
    coordinates.fail(fmt::format("the array has {}, but {} names {}; name each, in the array's order",
                                 counted(source.axes.size(), "dimension"), coordinates.title(),
                                 coordinates.items.size()));
  }
  auto axis = source.axes.begin();
  for (const Setting& item : coordinates.items) {
    axis->name = item.key.value;
    axis++->role = role_of_axis(item.key.value, "");
  }
}

}  // namespace

GridSource read_grid_source(Setting& entry, const FileReader& read, InputFiles& files) {
  Setting* values = entry.find("values");
  const Setting* file = entry.find("file");
  if ((values == nullptr) == (file == nullptr))
    entry.fail(entry.title() + " needs either file or values, as in {file: U.nc, variable: u}");
  if (values != nullptr && values->kind == Setting::Kind::map)
    file = &values->as_map({"file"}).require("file", "u.npy");
  GridSource source = file != nullptr ? source_in_files(entry, *file, read, files) : source_in_list(*values);
  const bool in_netcdf = !source.variable.empty();
  if (!in_netcdf) name_dimensions(entry, source);

  Names names;
  for (const SourceAxis& axis : source.axes) names.push_back(axis.name);
  Setting* coordinates = entry.find("coordinates");
  if (coordinates != nullptr && in_netcdf) coordinates->as_map(names);
  for (SourceAxis& axis : source.axes) {
    Setting* item = coordinates != nullptr ? coordinates->find(axis.name) : nullptr;
    if (item != nullptr && (!in_netcdf || item->kind != Setting::Kind::scalar)) {
      axis = {axis.name, axis.size, read_coordinates(*item, axis.size, read, files)};
      axis.role = role_of_axis(axis.name, "");
    }
    if (!axis.coordinates.empty() || axis.size == 1) continue;
    entry.fail_at_key(
        fmt::format("{0} has no coordinates for the dimension {1} of {2}. Name the variable that holds them, "
                    "or give them, as "
                    "in coordinates: {{{1}: {{from: 0, to: {3}}}}}; a curvilinear grid must first be put on "
                    "a rectangular one",
                    source.files[0], axis.name, source.variable, axis.size - 1));
  }
  return source;
}

}  // namespace dynscan
