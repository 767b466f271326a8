#include "config/read_data.hpp"

#include <fmt/core.h>

#include "config/arrays/array.hpp"
#include "config/arrays/matrix_market.hpp"
#include "config/read_gridded.hpp"
#include "config/text_file.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_data_arrays = 256;

DataArray dense_array(const Setting& blamed, const std::vector<u64>& shape, Numbers values) {
  if (shape.size() > 2) {
    blamed.fail(
        fmt::format("{} has {}; data are a vector, a matrix or a table, unless they are given coordinates",
                    blamed.title(), counted(shape.size(), "dimension")));
  }
  const u64 columns = shape.size() == 2 ? shape[1] : 1;
  const u64 rows = values.size() / columns;
  return {.rows = rows, .columns = columns, .values = std::move(values)};
}

DataArray read_data_file(const Setting& entry, const FileReader& read, InputFiles& files) {
  const Setting& name = *entry.find("file");
  const std::string& path = name.word().value;
  if (!files.contains(path)) files[path] = read(name.word(), largest_table);
  const FileContent& file = files[path];
  if (is_npy(file.bytes())) {
    const NpyArray array = share_npy(name, file);
    return dense_array(entry, array.shape, array.values);
  }
  if (path.ends_with(".npz") || path.ends_with(".gz") || path.ends_with(".mat")) {
    name.fail(path + " cannot be read; save a dense array with numpy.save, or a sparse one with " +
              "scipy.io.mmwrite, uncompressed");
  }
  const auto text = decode_text(path, file.bytes());
  if (is_matrix_market(text->text) || path.ends_with(".mtx")) return read_matrix_market(text);
  Array array = read_text_array(text, most_array_values);
  return dense_array(entry, array.shape, std::move(array.values));
}

DataArray read_one_array(Setting& entry, const FileReader& read, InputFiles& files) {
  if (entry.kind != Setting::Kind::list && (entry.kind != Setting::Kind::map || entry.items.size() != 1))
    entry.fail(entry.title() +
               " needs either file or values, as in {file: A.npy} or {values: [[0, 0], [1, 2]]}");
  Setting* list =
      entry.kind == Setting::Kind::list ? &entry : entry.as_map({"file", "values"}).find("values");
  if (list == nullptr) return read_data_file(entry, read, files);
  if (list->kind == Setting::Kind::map && list->find("file") != nullptr)
    return read_data_file(list->as_map({"file"}), read, files);
  Array array = read_nested_lists(*list);
  return dense_array(entry, array.shape, std::move(array.values));
}

}  // namespace

void read_data(Setting& section, const FileReader& read, Scan& scan, Scope& scope) {
  Setting* data = section.find("data");
  if (data == nullptr) return;
  if (section.find("source") != nullptr)
    data->fail_at_key("a system file cannot read system.data; write the equations as expressions");
  if (data->as_open_map("{A: {file: A.npy}}", false).items.size() > most_data_arrays)
    data->fail(fmt::format("system.data may hold {} arrays", most_data_arrays));
  for (Setting& entry : data->items) {
    if (entry.key.value == "file" && entry.kind == Setting::Kind::scalar)
      entry.fail_at_key("system.data names each array, as in {A: {file: A.npy}}");
    const auto array = std::make_shared<DataArray>(names_gridded_data(entry)
                                                       ? DataArray{.gridded = read_gridded(entry, read, scan)}
                                                       : read_one_array(entry, read, scan.files));
    array->name = entry.key.value;
    scope.declare_data(entry.key, array);
  }
}

}  // namespace dynscan
