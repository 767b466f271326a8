#include "config/arrays/array.hpp"

namespace dynscan {
namespace {

void read_list(Setting& list, std::size_t depth, Array& array) {
  if (list.kind != Setting::Kind::list && depth == array.shape.size())
    return array.values.push_back(list.number());
  if (array.values.empty() && depth == array.shape.size()) array.shape.push_back(list.items.size());
  if (depth >= array.shape.size() || list.items.size() != array.shape[depth] || list.items.empty())
    list.fail(list.title() + " does not fit the rest of the array; give all rows the same, non-zero length");
  for (Setting& item : list.items) read_list(item, depth + 1, array);
}

}  // namespace

Array read_nested_lists(Setting& list) {
  Array array;
  read_list(list.as_list("[[0, 1], [1, 0]]"), 0, array);
  return array;
}

}  // namespace dynscan
