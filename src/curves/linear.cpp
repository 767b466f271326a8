#include "curves/linear.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

namespace dynscan::curves {
namespace {

// Eigen stores column by column, so it reads our entries as the transpose.
Eigen::MatrixXd transposed(const Matrix& matrix) {
  return Eigen::Map<const Eigen::MatrixXd>(matrix.entries.data(), matrix.columns, matrix.rows);
}

}  // namespace

Vector moved(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

bool all_finite(const Vector& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

Spectrum eigenvalues(const Matrix& matrix) {
  if (!all_finite(matrix.entries)) return {};
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(transposed(matrix), false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

std::vector<Vector> null_space(const Matrix& matrix) {
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(transposed(matrix));
  std::vector<Vector> basis;
  for (int k = matrix.rows; k < matrix.columns; ++k) {
    const Eigen::VectorXd column = qr.householderQ() * Eigen::VectorXd::Unit(matrix.columns, k);
    basis.emplace_back(column.begin(), column.end());
  }
  return basis;
}

}  // namespace dynscan::curves
