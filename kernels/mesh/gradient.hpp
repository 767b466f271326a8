// The matrix that takes the edges at a point closest to their images, in 2 or 3 dimensions.
#pragma once

#include "kernels/generic.hpp"

namespace dyn {

template <int N>
class GradientFit {
 public:
  // Each edge counts as its direction alone, so that a long one does not outweigh the near ones.
  DYN_INLINE void add(const double (&edge)[N], const double (&image)[N]) {
    double square = 0;
    for (const double part : edge) square += part * part;
    const double weight = 1 / square;
    for (int j = 0; j < N; ++j) {
      const double weighted = weight * edge[j];
      for (int i = 0; i < N; ++i) {
        directions_[i][j] += edge[i] * weighted;
        images_[i][j] += image[i] * weighted;
      }
    }
  }

  // 1 if the edges point evenly in all directions, and 0 if they lie on a line or in a plane.
  DYN_INLINE double spread() const {
    double mean = 0, determinant = 0;
    for (int i = 0; i < N; ++i) {
      mean += directions_[i][i] / N;
      determinant += directions_[0][i] * cofactor(0, i);
    }
    return mean > 0 ? determinant / (N == 2 ? mean * mean : mean * mean * mean) : 0;
  }

  // False if the edges do not span the space well enough for about six digits.
  DYN_INLINE bool solve(double (&matrix)[N][N]) const {
    double determinant = 0;
    for (int i = 0; i < N; ++i) determinant += directions_[0][i] * cofactor(0, i);
    const double scale = 1 / determinant;
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) {
        double sum = 0;
        for (int k = 0; k < N; ++k) sum += images_[i][k] * cofactor(j, k);
        matrix[i][j] = sum * scale;
      }
    }
    return spread() > 1e-10;
  }

 private:
  DYN_INLINE double cofactor(int row, int column) const {
    const auto at = [&](int down, int right) { return directions_[(row + down) % N][(column + right) % N]; };
    if constexpr (N == 2) {
      return row == column ? at(1, 1) : -at(1, 1);
    } else {
      return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    }
  }

  double directions_[N][N] = {};
  double images_[N][N] = {};
};

}  // namespace dyn
