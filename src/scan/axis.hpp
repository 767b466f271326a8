// One axis of a scan.
#pragma once

#include <vector>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace dynscan {

struct Axis {
  enum class Kind { linear, geometric, list, table };

  std::string name;
  Kind kind = Kind::linear;
  u64 points = 1;
  Names targets;  // the parameters and variables that it sets: its name, or a table's columns
  bool in_bundle = false;

  double from = 0;
  double to = 0;
  u64 intervals = 0;  // the index at which the axis would reach `to`
  // A list's values, a table's rows, or the factors of a geometric axis.
  Numbers table;

  bool is_range() const { return kind == Kind::linear || kind == Kind::geometric; }
  double value(u64 index, std::size_t column = 0) const;
  // Fills `values`, which has room for all points.
  void write_values(std::size_t column, double* values) const;
};

// `from` and the powers of the ratio, in the form that kernels/axis.hpp multiplies.
std::vector<double> geometric_factors(double from, double to, u64 intervals);

}  // namespace dynscan
