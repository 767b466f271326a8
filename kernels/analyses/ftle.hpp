// The finite-time Lyapunov exponent: the logarithm of the flow map's largest singular value, over the time.
// Each column of the flow map's Jacobian has a binary exponent of its own, so it cannot overflow.
#pragma once

#include "kernels/analyses/tangent_user.hpp"

namespace dyn {

struct FtleKeys {
  DYN_KEY(Result, ftle_result);
};

// Of a symmetric matrix with no negative eigenvalue. It is squared again and again, until the largest
// eigenvalue is all of its trace; where several are equal, 48 squarings leave only rounding.
template <int N>
DYN_INLINE double log_of_largest_eigenvalue(double (&matrix)[N][N]) {
  double logarithm = 0;
  double weight = 1;
  DYN_ROLLED
  for (int round = 0; round < 48; ++round, weight /= 2) {
    double trace = 0;
    DYN_UNROLL
    for (int i = 0; i < N; ++i) trace += matrix[i][i];
    logarithm += weight * scalar::log(trace);
    if (!(trace > 0) || (round > 0 && trace > 1 - 1e-15)) break;
    double square[N][N] = {};
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      DYN_UNROLL_VECTORS
      for (int j = 0; j < N; ++j) {
        DYN_UNROLL_VECTORS
        for (int k = 0; k < N; ++k) square[i][j] += matrix[i][k] * matrix[k][j];
      }
    }
    const double scale = 1 / (trace * trace);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      DYN_UNROLL_VECTORS
      for (int j = 0; j < N; ++j) matrix[i][j] = square[i][j] * scale;
    }
  }
  return logarithm;
}

template <class Settings>
struct Ftle : TangentUser<Ftle<Settings>, Settings> {
  using System = typename Settings::System;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks = TangentUser<Ftle, Settings>::hooks | Hook::settle;

  DYN_INLINE void start_vectors(const Mask& lanes) { this->tangents.start_at_identity(lanes); }
  static DYN_INLINE void renormalise(TangentsOf<Settings>& columns) { columns.rescale_all(); }
  DYN_INLINE void settle() { this->tangents.settle(); }

  DYN_INLINE void finish(const Context<System>& context, int index, Outcome& outcome) const {
    const TangentsOf<Settings>& columns = this->tangents;
    double most = -infinity();
    DYN_UNROLL_VECTORS
    for (int k = 0; k < dimension; ++k) {
      if (lane(max_norm(columns.vector[k]), index) != 0)
        most = larger(most, lane(columns.doublings[k], index));
    }
    double scaled[dimension][dimension];
    DYN_UNROLL_VECTORS
    for (int k = 0; k < dimension; ++k) {
      const auto shift =
          static_cast<int>(smaller(larger(lane(columns.doublings[k], index) - most, -2000.0), 0.0));
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        scaled[k][i] = scalar::ldexp(lane(columns.vector[k][i], index), shift);
    }
    double gram[dimension][dimension] = {};
    DYN_UNROLL_VECTORS
    for (int j = 0; j < dimension; ++j) {
      DYN_UNROLL_VECTORS
      for (int k = 0; k < dimension; ++k) {
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) gram[j][k] += scaled[j][i] * scaled[k][i];
      }
    }
    const double growth = most * log_of_two + log_of_largest_eigenvalue(gram) / 2;
    if (outcome.whole && !(growth < infinity())) outcome.status = status_gave_up;
    *context.template result<Scalar>(Settings::ftle_result, index) =
        outcome.stored(growth < infinity() ? growth / lane(this->measured(), index) : not_a_number());
  }
};

}  // namespace dyn
