// One axis of a scan.
#pragma once

#include <vector>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace dynscan {

// One of the values that a Sobol or a random sample gives each point. kernels/sample.hpp computes it.
struct SampleColumn {
  double from = 0;
  double to = 0;
  bool geometric = false;
  u64 key = 0;  // of its random draws
  // Where these begin in the axis's table.
  std::size_t directions = 0;
  std::size_t factors = 0;
};

struct Axis {
  enum class Kind { linear, geometric, list, table, sobol, random, realisations, mesh };

  std::string name;
  Kind kind = Kind::linear;
  u64 points = 1;
  Names targets;  // the parameters and variables that it sets: its name, its columns, or none
  bool in_bundle = false;
  bool is_stored = true;  // It is not if it is reduced away.

  double from = 0;
  double to = 0;
  u64 intervals = 0;  // the index at which the axis would reach `to`
  // A list's values, a table's rows, the factors of a geometric axis, or what a sample's columns need.
  Numbers table;
  std::vector<SampleColumn> sample_columns;

  bool is_range() const { return kind == Kind::linear || kind == Kind::geometric; }
  bool is_listed() const { return kind == Kind::list || kind == Kind::table; }
  bool is_sample() const { return kind == Kind::sobol || kind == Kind::random; }
  // Its own coordinate only numbers its points, and what it sets are its columns.
  bool is_numbered() const { return !is_range() && kind != Kind::list; }
  double value(u64 index, std::size_t column = 0) const;
  // Fills `values`, which has room for all points.
  void write_values(std::size_t column, double* values) const;
  // As in "1,024 Sobol points over a, b". It must be a sample, realisations or a mesh.
  std::string describe_drawn() const;
};

// `from` and the powers of the ratio, in the form that kernels/axis.hpp multiplies.
std::vector<double> geometric_factors(double from, double to, u64 intervals);

}  // namespace dynscan
