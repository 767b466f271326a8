// An array of `system.data`: a vector, a dense or sparse matrix, a table that is also a function, or
// gridded data.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "kernels/arrays.hpp"

namespace dynscan {

struct Gridded;

struct DataArray {
  std::string name;
  u64 rows = 0;
  u64 columns = 1;  // A vector is a single column.
  Numbers values;   // Row by row. Of a sparse matrix, only the entries that are not 0.

  // Of a sparse matrix: where each row begins among the values, with the last one's end, and each value's
  // column.
  std::vector<std::uint32_t> row_starts;
  std::vector<std::uint32_t> entry_columns;

  // Of a table, once make_function() has accepted it.
  std::vector<dyn::Knot> knots;

  // In place of all that.
  std::shared_ptr<Gridded> gridded;

  bool is_sparse() const { return !row_starts.empty(); }
  bool is_vector() const { return !is_sparse() && (rows == 1 || columns == 1); }
  bool has_same_entries(const DataArray& other) const;
  // "a matrix of 3 x 4"
  std::string description() const;

  // Finds the knots, or returns what stands against that.
  std::optional<std::string> make_function();
  double knot_density() const;

  // NaN for an index that it does not have. With one index, a vector may be a row or a column.
  double entry(double row, double column) const;
  double entry(double index) const;
  double value_at(double x) const;
  double slope_at(double x) const;
};

struct MatrixEntry {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  double value = 0;
};

// Entries may come in any order. Those at one place are added up.
DataArray sparse_matrix(u64 rows, u64 columns, std::vector<MatrixEntry> entries);

}  // namespace dynscan
