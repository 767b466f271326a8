// Small dense matrices. Only linear.cpp includes Eigen, which is slow to compile.
#pragma once

#include <complex>
#include <vector>

namespace dynscan::curves {

using Vector = std::vector<double>;
using Spectrum = std::vector<std::complex<double>>;

struct Matrix {
  Matrix() = default;
  Matrix(int height, int width) : rows(height), columns(width), entries(std::size_t(height) * width) {}

  double& operator()(int row, int column) { return entries[row * columns + column]; }
  double operator()(int row, int column) const { return entries[row * columns + column]; }

  int rows = 0;
  int columns = 0;
  Vector entries;  // row by row
};

// a + factor * b
Vector moved(Vector a, double factor, const Vector& b);
bool all_finite(const Vector& values);

// Gaussian elimination with partial pivoting. A singular matrix gives solutions that are not finite.
class Lu {
 public:
  void factor(const Matrix& matrix);
  // Replaces each column of `sides` by its solution.
  void solve(Matrix& sides);

 private:
  // Each of their rows holds a column of a factor, without the diagonal, and padded with zeros.
  Matrix upper_, lower_;
  Vector inverses_;  // of the diagonal
  Vector work_;
  std::vector<int> pivots_;
};

// Empty if they could not be found.
Spectrum eigenvalues(const Matrix& matrix);
// An orthonormal basis of the vectors that a wide matrix of full rank maps to zero.
std::vector<Vector> null_space(const Matrix& matrix);

}  // namespace dynscan::curves
