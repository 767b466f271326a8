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

void subtract_multiple(double* __restrict row, double factor, const double* __restrict other, int count) {
  using Row = Eigen::Map<Eigen::VectorXd>;
  Row(row, count) -= factor * Eigen::Map<const Eigen::VectorXd>(other, count);
}

}  // namespace

Vector moved(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

bool all_finite(const Vector& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

// Every step of a flow factors a small matrix, and this keeps its memory from one step to the next.
void Lu::factor(const Matrix& matrix) {
  Matrix& a = factors_ = matrix;
  const int size = a.rows;
  pivots_.resize(size);
  for (int k = 0; k < size; ++k) {
    int pivot = k;
    for (int row = k + 1; row < size; ++row)
      pivot = std::abs(a(row, k)) > std::abs(a(pivot, k)) ? row : pivot;
    pivots_[k] = pivot;
    if (pivot != k) std::swap_ranges(&a(k, 0), &a(k, 0) + size, &a(pivot, 0));
    const double inverse = a(k, k) = 1 / a(k, k);
    for (int row = k + 1; row < size; ++row) {
      if (a(row, k) != 0) subtract_multiple(&a(row, k + 1), a(row, k) *= inverse, &a(k, k + 1), size - k - 1);
    }
  }
}

void Lu::solve(Matrix& sides) const {
  const int size = factors_.rows;
  const int width = sides.columns;
  for (int k = 0; k < size; ++k) {
    if (pivots_[k] != k) std::swap_ranges(&sides(k, 0), &sides(k, 0) + width, &sides(pivots_[k], 0));
  }
  for (int k = 0; k < size; ++k) {
    for (int column = 0; column < width; ++column) {
      const double known = sides(k, column);
      for (int row = k + 1; row < size; ++row) sides(row, column) -= factors_(row, k) * known;
    }
  }
  for (int k = size - 1; k >= 0; --k) {
    for (int column = 0; column < width; ++column) {
      const double known = sides(k, column) *= factors_(k, k);
      for (int row = 0; row < k; ++row) sides(row, column) -= factors_(row, k) * known;
    }
  }
}

Spectrum eigenvalues(const Matrix& matrix) {
  if (!all_finite(matrix.entries)) return {};
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(transposed(matrix), false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

std::vector<Vector> null_space(const Matrix& matrix) {
  const Eigen::MatrixXd q = Eigen::HouseholderQR<Eigen::MatrixXd>(transposed(matrix)).householderQ();
  std::vector<Vector> basis;
  for (int k = matrix.rows; k < matrix.columns; ++k) basis.emplace_back(q.col(k).begin(), q.col(k).end());
  return basis;
}

}  // namespace dynscan::curves
