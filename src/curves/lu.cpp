// Every step of a flow solves small linear systems, which is most of the command's work. They are too small
// for a library's blocked methods, so whole columns are combined here, four entries at a time.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "curves/linear.hpp"

// Nothing is fused or reordered, so the wider registers give the same bits.
#if defined(__x86_64__)
#define DYNSCAN_WITH_WIDE_REGISTERS __attribute__((target_clones("avx2", "default")))
#else
#define DYNSCAN_WITH_WIDE_REGISTERS
#endif

namespace dynscan::curves {
namespace {

// Works on whole groups of four, so `other` must be 0 in those outside `begin` to `end`.
[[gnu::always_inline]] inline void subtract_multiple(double* column, double factor, const double* other,
                                                     int begin, int end) {
  using Four = double __attribute__((vector_size(32)));
  for (int i = begin & ~3; i < end; i += 4) {
    Four a;
    Four b;
    std::memcpy(&a, column + i, sizeof a);
    std::memcpy(&b, other + i, sizeof b);
    a -= factor * b;
    std::memcpy(column + i, &a, sizeof a);
  }
}

DYNSCAN_WITH_WIDE_REGISTERS
void eliminate(int size, int stride, double* upper, double* lower, double* inverses, int* pivots) {
  for (int k = 0; k < size; ++k) {
    double* const column = upper + k * stride;
    double* const multipliers = lower + k * stride;
    int pivot = k;
    double largest = 0;
    for (int i = k; i < size; ++i) {
      pivot = std::abs(column[i]) > largest ? i : pivot;
      largest = std::max(largest, std::abs(column[i]));
    }
    pivots[k] = pivot;
    for (int j = k; j < size && pivot != k; ++j) std::swap(upper[j * stride + k], upper[j * stride + pivot]);
    const double inverse = inverses[k] = 1 / column[k];
    column[k] = 0;
    for (int i = k + 1; i < size; ++i) multipliers[i] = std::exchange(column[i], 0) * inverse;
    for (int j = k + 1; j < size; ++j) {
      const double factor = upper[j * stride + k];
      if (factor != 0) subtract_multiple(upper + j * stride, factor, multipliers, k + 1, size);
    }
  }
}

DYNSCAN_WITH_WIDE_REGISTERS
void substitute(int size, int stride, const double* upper, const double* lower, const double* inverses,
                const int* pivots, double* sides, int width) {
  for (int k = 0; k < size; ++k) {
    for (double* side = sides; side < sides + width * stride; side += stride) {
      if (pivots[k] != k) std::swap(side[k], side[pivots[k]]);
      subtract_multiple(side, side[k], lower + k * stride, k + 1, size);
    }
  }
  for (int k = size - 1; k > 0; --k) {
    for (double* side = sides; side < sides + width * stride; side += stride)
      subtract_multiple(side, side[k] * inverses[k], upper + k * stride, 0, k);
  }
}

}  // namespace

void Lu::factor(const Matrix& matrix) {
  const int size = matrix.rows;
  if (size != upper_.rows) {
    upper_ = lower_ = Matrix(size, (size + 3) & ~3);
    inverses_.resize(size);
    pivots_.resize(size);
  }
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < upper_.columns; ++i) upper_(j, i) = i < size ? matrix(i, j) : 0;
  }
  eliminate(size, upper_.columns, upper_.entries.data(), lower_.entries.data(), inverses_.data(),
            pivots_.data());
}

void Lu::solve(Matrix& sides) {
  const int stride = upper_.columns;
  work_.assign(std::size_t(sides.columns) * stride, 0);
  for (int i = 0; i < sides.rows; ++i) {
    for (int j = 0; j < sides.columns; ++j) work_[j * stride + i] = sides(i, j);
  }
  substitute(upper_.rows, stride, upper_.entries.data(), lower_.entries.data(), inverses_.data(),
             pivots_.data(), work_.data(), sides.columns);
  for (int i = 0; i < sides.rows; ++i) {
    for (int j = 0; j < sides.columns; ++j) sides(i, j) = work_[j * stride + i] * inverses_[i];
  }
}

}  // namespace dynscan::curves
