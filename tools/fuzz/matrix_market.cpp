// Seeds: tools/fuzz/seeds/*.mtx
#include "config/arrays/matrix_market.hpp"

#include <cmath>

#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const DataArray matrix = read_matrix_market(source);
  const u64 values = matrix.is_sparse() ? matrix.row_starts.back() : matrix.rows * matrix.columns;
  if (matrix.values.size() != values || !std::isfinite(matrix.entry(static_cast<double>(matrix.rows - 1), 0)))
    std::abort();
}
