// Whether the cycle or equilibrium on which an orbit seems to rest attracts at all, and has been reached.
#pragma once

#include "kernels/matrix.hpp"

namespace dyn {

// Rescales the variables until each one's row and column are about equally large. That keeps the eigenvalues,
// and takes the units out of the matrix's norm, by which their errors are judged.
template <int N>
DYN_INLINE void balance(Matrix<N>& matrix) {
  DYN_ROLLED
  for (int round = 0; round < 8 * (N - 1); ++round) {
    const int i = round % N;
    double row = 0, column = 0;
    for (int k = 0; k < N; ++k) {
      row += k == i ? 0 : scalar::abs(matrix.at[i][k]);
      column += k == i ? 0 : scalar::abs(matrix.at[k][i]);
    }
    // A variable that only drives others, or is only driven, has the same eigenvalue without its couplings.
    const bool one_way = row == 0 || column == 0;
    const double factor = one_way ? 0 : scalar::sqrt(column) / scalar::sqrt(row);
    for (int k = 0; k < N; ++k) {
      if (k == i) continue;
      matrix.at[i][k] *= factor;
      matrix.at[k][i] = one_way ? 0 : matrix.at[k][i] / factor;
    }
  }
}

// Of a flow at an equilibrium. Rates below `slowest` count as neutral.
template <int N>
DYN_INLINE bool repels(Matrix<N> jacobian, double slowest) {
  balance(jacobian);
  // Cayley's transform takes the left half-plane into the unit circle.
  const double scale = 1 / (2 * N * jacobian.norm() + slowest);
  Matrix<N> image = jacobian.shifted(scale, 1);
  Matrix<N> transposed;
  for (int i = 0; i < N * N; ++i) transposed.at[i / N][i % N] = jacobian.at[i % N][i / N];
  transposed.shifted(-scale, 1).solve(image.at);
  return image.largest_eigenvalue().size > 1 + 2 * scale * slowest + 1e-7;
}

}  // namespace dyn
