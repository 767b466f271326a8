#include "model/data_array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "data/gridded.hpp"

namespace dynscan {

bool DataArray::has_same_entries(const DataArray& other) const {
  if (gridded) return other.gridded && gridded->has_same_values(*other.gridded);
  return rows == other.rows && columns == other.columns && values == other.values &&
         row_starts == other.row_starts && entry_columns == other.entry_columns;
}

std::string DataArray::description() const {
  if (gridded) return "gridded data, which are called as " + gridded->call_text(name);
  if (is_vector()) return "a vector of " + counted(values.size(), "value");
  return fmt::format("a {}matrix of {} x {}", is_sparse() ? "sparse " : "", grouped(rows), grouped(columns));
}

std::optional<std::string> DataArray::make_function() {
  if (!knots.empty()) return std::nullopt;
  if (is_sparse() || columns != 2 || rows < 2)
    return fmt::format("a function needs two columns and at least two rows, but this is {}", description());
  const bool falls = values[2 * (rows - 1)] < values[0];
  std::vector<dyn::Knot> found;
  for (u64 row = 0; row < rows; ++row) found.push_back({values[2 * row], values[2 * row + 1], 0});
  for (u64 row = 1; row < rows; ++row) {
    const dyn::Knot& before = found[row - 1];
    const double width = found[row].x - before.x;
    const double slope = (found[row].y - before.y) / width;
    if ((width < 0) != falls || !std::isfinite(slope)) {
      return fmt::format("its first column must {} from row to row, but row {} has {} after {}{}",
                         falls ? "fall" : "rise", grouped(row + 1), found[row].x, before.x,
                         width == 0 ? ". For a jump, move one of them a little, or use if(...)" : "");
    }
    found[falls ? row : row - 1].slope = slope;
  }
  if (falls) std::reverse(found.begin(), found.end());
  const double span = found.back().x - found.front().x;
  if (!std::isnormal(span) || !std::isnormal(static_cast<double>(rows) / span))
    return "the range of its first column is beyond double precision";
  knots = std::move(found);
  return std::nullopt;
}

double DataArray::knot_density() const {
  return static_cast<double>(knots.size() - 1) / (knots.back().x - knots.front().x);
}

double DataArray::entry(double row, double column) const {
  if (!is_sparse()) return dyn::DenseEntries{values.data(), rows, columns}(row, column);
  return dyn::SparseEntries{values.data(), row_starts.data(), entry_columns.data(), rows, columns}(row,
                                                                                                   column);
}

double DataArray::entry(double index) const {
  return dyn::DenseEntries{values.data(), values.size(), 1}(index, 0);
}

double DataArray::value_at(double x) const {
  return dyn::BrokenLine<false>{knots.data(), knots.size(), knot_density()}(x, 0);
}

double DataArray::slope_at(double x) const {
  return dyn::BrokenLine<true>{knots.data(), knots.size(), knot_density()}(x, 0);
}

DataArray sparse_matrix(u64 rows, u64 columns, std::vector<MatrixEntry> entries) {
  const auto place = [](const MatrixEntry& entry) { return u64{entry.row} << 32 | entry.column; };
  std::stable_sort(entries.begin(), entries.end(),
                   [&](const MatrixEntry& a, const MatrixEntry& b) { return place(a) < place(b); });
  DataArray matrix{.rows = rows, .columns = columns, .row_starts = std::vector<std::uint32_t>(rows + 1)};
  std::vector<double> values;
  for (auto next = entries.begin(); next != entries.end();) {
    MatrixEntry sum = *next++;
    for (; next != entries.end() && place(*next) == place(sum); ++next) sum.value += next->value;
    if (sum.value == 0) continue;
    values.push_back(sum.value);
    matrix.entry_columns.push_back(sum.column);
    ++matrix.row_starts[sum.row + 1];
  }
  std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
  matrix.values = std::move(values);
  return matrix;
}

}  // namespace dynscan
