#include "config/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/arrays/array.hpp"
#include "config/columns.hpp"
#include "config/delimited.hpp"
#include "config/text_file.hpp"
#include "config/yaml.hpp"

namespace dynscan {
namespace {

bool names_rle(const std::string& file) { return file.ends_with(".rle") || file.ends_with(".RLE"); }

Array read_array(Setting& entry, const FileReader& read, InputFiles& files, u64 most_values) {
  Setting* list = entry.kind == Setting::Kind::list
                      ? &entry
                      : entry.as_map({"values", "rle", "file", "at"}).find("values");
  if (list != &entry && entry.items.size() != (entry.find("at") != nullptr ? 2 : 1))
    entry.fail(entry.title() + " needs one of values, rle and file, as in {rle: bo$2bo$3o!}");
  if (list != nullptr && names_npy(*list))
    return read_array(list->as_map({"file"}), read, files, most_values);
  if (list != nullptr) return read_nested_lists(*list);
  if (const Setting* rle = entry.find("rle")) return read_rle(rle->word(), most_values);
  const Setting& name = *entry.find("file");
  const std::string_view bytes = (files[name.word().value] = read(name.word(), largest_table)).bytes();
  if (is_npy(bytes)) return read_npy(name, bytes, most_values);
  const auto file = decode_text(name.text.value, bytes);
  return names_rle(name.text.value) ? read_rle({file->text, {file, 0, 1}}, most_values)
                                    : read_text_array(file, most_values);
}

// The numbers that the first revision saw in a text array, in a form that leaves no doubt. It ignored quotes,
// took tabs for spaces, and parted a line without semicolons at every comma.
std::string as_first_read(std::string_view rest) {
  std::string text;
  while (const auto whole_line = take_line(rest)) {
    std::string line(whole_line->substr(0, whole_line->find('#')));
    std::erase(line, '"');
    std::replace(line.begin(), line.end(), '\t', ' ');
    if (line.find(';') == std::string::npos) std::replace(line.begin(), line.end(), ',', ';');
    text += line + "\n";
  }
  return text;
}

}  // namespace

Pattern read_pattern(Setting& entry, const Field& field, const FileReader& read, InputFiles& files) {
  // An array that is only a little too large is read, so that the message can name the axis.
  constexpr u64 harmless_values = u64{1} << 20;
  u64 all_sites = 1;
  for (int axis = field.first_axis(); axis < 3; ++axis) all_sites *= static_cast<u64>(field.axes[axis].sites);
  Array array = read_array(entry, read, files, all_sites + harmless_values);
  const auto rank = static_cast<std::size_t>(field.rank);
  // A single row or column will do for a line.
  if (array.shape.size() > rank) std::erase(array.shape, 1);
  if (array.shape.size() > rank)
    entry.fail(fmt::format("the array has {}, but the field has {}", counted(array.shape.size(), "dimension"),
                           rank));
  array.shape.insert(array.shape.begin(), 3 - array.shape.size(), 1);
  Setting* at = entry.kind == Setting::Kind::map ? entry.find("at") : nullptr;
  if (at != nullptr && at->as_list("[0, 0]").items.size() != rank)
    at->fail(fmt::format("{} needs {}, one for each dimension", at->title(), counted(rank, "number")));

  Pattern pattern{.values = std::move(array.values)};
  for (int axis = field.first_axis(); axis < 3; ++axis) {
    const auto sites = static_cast<u64>(field.axes[axis].sites);
    const u64 size = array.shape[axis];
    if (size > sites)
      entry.fail(fmt::format("the array has {} along {}, but the field has only {}", counted(size, "value"),
                             field.axes[axis].name, sites));
    pattern.shape[axis] = static_cast<int>(size);
    pattern.corner[axis] = static_cast<int>(
        at != nullptr ? std::next(at->items.begin(), axis - field.first_axis())->count(0, sites - size)
                      : sites / 2 - size / 2);
  }
  return pattern;
}

void migrate_text_arrays(const std::string& config, InputFiles& files) {
  const Setting root = parse_yaml(decode_text("its config", config));
  const Setting* system = root.find("system");
  const Setting* state = system != nullptr ? system->find("state") : nullptr;
  if (state == nullptr) return;
  for (const Setting& entry : state->items) {
    const Setting* file = entry.find("file");
    if (file == nullptr || !files.contains(file->text.value)) continue;
    const std::string& name = file->text.value;
    if (is_npy(files[name].bytes()) || names_rle(name)) continue;
    const auto stored = decode_text(name, files[name].bytes());
    const auto migrated = decode_text(name, as_first_read(stored->text));
    try {
      if (read_text_array(stored, largest_count) == read_text_array(migrated, largest_count)) continue;
    } catch (const InputError&) {  // Such as an empty cell, over which the first revision passed.
    }
    files[name] = migrated->text;
  }
}

}  // namespace dynscan
