// Reads the arrays of `system.data`. The host evaluates terms with this code too.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// Whether a number is a whole one from 0 to `size` - 1.
DYN_INLINE bool is_index(double index, u64 size) {
  return index >= 0 && index < static_cast<double>(size) && index == scalar::floor(index);
}

// The views of an array are called with two operands, of which they may need only the first. An index that
// the array does not have gives NaN.

// Row by row. A vector is a single column.
struct DenseEntries {
  const double* values;
  u64 rows, columns;

  DYN_INLINE double operator()(double row, double column) const {
    if (!is_index(row, rows) || !is_index(column, columns)) return not_a_number();
    return values[static_cast<u64>(row) * columns + static_cast<u64>(column)];
  }
};

// Compressed rows, in which the columns rise.
struct SparseEntries {
  const double* values;
  const u32* row_starts;
  const u32* entry_columns;
  u64 rows, columns;

  DYN_INLINE double operator()(double row, double column) const {
    if (!is_index(row, rows) || !is_index(column, columns)) return not_a_number();
    const auto wanted = static_cast<u32>(column);
    u32 low = row_starts[static_cast<u64>(row)];
    u32 high = row_starts[static_cast<u64>(row) + 1];
    while (low < high) {
      const u32 middle = low + (high - low) / 2;
      if (entry_columns[middle] == wanted) return values[middle];
      (entry_columns[middle] < wanted ? low : high) = middle + (entry_columns[middle] < wanted ? 1 : 0);
    }
    return 0;
  }
};

// A row of a table, and the straight line from it to the next.
struct Knot {
  double x, y, slope;
};

// The value of a table's broken line, or its slope. At a knot, that is the slope to the right.
template <bool Slope>
struct BrokenLine {
  const Knot* knots;
  u64 count;
  double density;  // knots in a unit of x, on average

  DYN_INLINE double operator()(double x, double /*unused*/) const {
    if (x < knots[0].x) return Slope ? 0 : knots[0].y;
    if (x >= knots[count - 1].x) return Slope ? 0 : knots[count - 1].y;
    if (!(x >= knots[0].x)) return not_a_number();
    const Knot& knot = knots[last_up_to(x)];
    return Slope ? knot.slope : scalar::fma(x - knot.x, knot.slope, knot.y);
  }

 private:
  // With even spacing the guess is right, or one off through rounding. Only uneven knots are searched.
  DYN_INLINE u64 last_up_to(double x) const {
    u64 low = static_cast<u64>(smaller((x - knots[0].x) * density, static_cast<double>(count - 2)));
    low = x < knots[low].x ? low - 1 : x >= knots[low + 1].x ? low + 1 : low;
    if (knots[low].x <= x && x < knots[low + 1].x) return low;
    low = 0;
    for (u64 high = count - 1; high - low > 1;) {
      const u64 middle = low + (high - low) / 2;
      (knots[middle].x <= x ? low : high) = middle;
    }
    return low;
  }
};

}  // namespace dyn
