// Gridded data that tests make from formulas, as NumPy files.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {

using Formula = std::function<double(const Values& place)>;

inline Values evenly(double from, double to, int count) {
  Values nodes;
  for (int i = 0; i < count; ++i) nodes.push_back(from + (to - from) * i / (count - 1));
  return nodes;
}

inline std::string listed(const Values& values) { return fmt::format("[{}]", fmt::join(values, ", ")); }

struct TestGrid {
  std::vector<std::pair<std::string, Values>> axes;

  template <class Value = double>
  Bytes npy(const Formula& formula) const {
    std::string shape;
    std::size_t size = 1;
    for (const auto& [name, nodes] : axes) {
      shape += fmt::format("{},", nodes.size());
      size *= nodes.size();
    }
    std::vector<Value> values;
    Values place(axes.size());
    for (std::size_t number = 0; number < size; ++number) {
      for (std::size_t k = axes.size(), rest = number; k-- > 0; rest /= axes[k].second.size())
        place[k] = axes[k].second[rest % axes[k].second.size()];
      values.push_back(static_cast<Value>(formula(place)));
    }
    const std::string header =
        fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({}), }}", sizeof(Value), shape);
    return fmt::format("{}{:<117}\n{}", std::string_view("\x93NUMPY\1\0v\0", 10), header, bytes_of(values));
  }

  // For the file NAME.npy. `options` begins with a comma.
  std::string entry(const std::string& name, const std::string& options = "") const {
    Names coordinates;
    for (const auto& [axis, nodes] : axes) coordinates.push_back(axis + ": " + listed(nodes));
    return fmt::format("{0}: {{file: {0}.npy, coordinates: {{{1}}}{2}}}", name, join(coordinates), options);
  }
};

// A config's `scan` that lists points.
inline std::string listed_points(const Names& columns, const std::vector<Values>& rows) {
  Names entries;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    Values column;
    for (const Values& row : rows) column.push_back(row[k]);
    entries.push_back(columns[k] + ": " + listed(column));
  }
  return "scan: {point: {" + join(entries) + "}}\n";
}

}  // namespace dynscan::test
