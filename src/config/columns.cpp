#include "config/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/arrays/array.hpp"

namespace dynscan {

bool names_npy(const Setting& setting) {
  const Setting* file = setting.kind == Setting::Kind::map ? setting.find("file") : nullptr;
  return file != nullptr && file->text.value.ends_with(".npy");
}

Numbers read_npy_column(const Setting& name, const FileReader& read, InputFiles& files) {
  const FileContent& file = files[name.word().value] = read(name.word(), largest_table);
  if (!is_npy(file.bytes())) name.fail(name.text.value + " is not a NumPy file; write it with numpy.save");
  const NpyArray array = share_npy(name, file);
  if (array.shape.size() != 1) {
    name.fail(fmt::format("{} has {}, but an axis or a column needs 1", name.text.value,
                          counted(array.shape.size(), "dimension")));
  }
  return array.values;
}

Numbers read_column(Setting& column, const FileReader& read, InputFiles& files) {
  if (names_npy(column)) return read_npy_column(*column.as_map({"file"}).find("file"), read, files);
  std::vector<double> values;
  for (Setting& item : column.as_list("[0.5, 1]").items) values.push_back(item.number());
  return values;
}

bool has_columns(const Setting& axis) {
  return axis.kind == Setting::Kind::map && std::any_of(axis.items.begin(), axis.items.end(), [](auto& item) {
           return item.key.value != "values" && (item.kind == Setting::Kind::list || names_npy(item));
         });
}

Table read_columns(Setting& axis, const Names& known, const FileReader& read, InputFiles& files) {
  Table table;
  std::vector<Numbers> columns;
  for (Setting& column : axis.items) {
    const std::string& name = column.key.value;
    if (name == "carry") continue;
    if (!index_of(known, name)) column.fail_at_key(unknown_column(name, known));
    columns.push_back(read_column(column, read, files));
    table.columns.push_back(name);
    if (columns.back().size() != columns[0].size()) {
      column.fail(fmt::format("the column {} has {}, but {} has {}; give all columns the same length", name,
                              counted(columns.back().size(), "value"), table.columns[0],
                              grouped(columns[0].size())));
    }
  }
  if (columns.empty() || columns[0].empty())
    axis.fail(fmt::format("the table {} has no points; give each column at least one value", axis.key.value));
  table.values.reserve(columns.size() * columns[0].size());
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    for (const Numbers& column : columns) table.values.push_back(column[row]);
  }
  return table;
}

}  // namespace dynscan
