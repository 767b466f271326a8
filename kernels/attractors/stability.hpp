// Whether the cycle or equilibrium on which an orbit seems to rest attracts at all, and has been reached.
#pragma once

#include "kernels/matrix.hpp"
#include "kernels/orbit/context.hpp"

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

// Of lanes in which a flow has stood still for `duration`, which is negative backward, returns those that
// have not settled. An unstable equilibrium is no attractor, and a weakly stable one can be far from an orbit
// that hardly moves. `Settings` has the generated `tangent`.
template <class Settings, class System>
DYN_INLINE Mask will_move_on(const Context<System>& context, const Sample<System>& seen,
                             const Real* tolerance, const Wide& duration, Mask lanes) {
  constexpr int dimension = System::dimension;
  Real columns[dimension][dimension] = {}, slope[dimension];
  System::step(context.constant, seen.value, seen.at, slope);
  DYN_UNROLL
  for (int i = 0; i < dimension; ++i) {
    columns[i][i] = Real(1);
    // Chosen terms can rest while the state does not, and then the Jacobian says nothing.
    if constexpr (Settings::chosen_terms)
      lanes = lanes && abs(slope[i] * narrow(duration)) <= Real(1024 * epsilon) * abs(seen.value[i]);
  }
  Settings::template tangent<dimension>(context.constant, seen.value, seen.at, columns, columns);
  Mask unsettled = no_lanes();
  for_each_lane(lanes, [&](int index) {
    const double heading = lane(duration, index) < 0 ? -1 : 1;
    Matrix<dimension> jacobian;
    double step[1][dimension];
    for (int i = 0; i < dimension; ++i) {
      step[0][i] = lane(slope[i], index);
      for (int k = 0; k < dimension; ++k) jacobian.at[i][k] = lane(columns[k][i], index) * heading;
    }
    // Directions far slower than the orbit is long count as neutral.
    const double slowest = 1e-3 / scalar::abs(lane(duration, index));
    jacobian.shifted(1, -slowest).solve(step);
    bool far = false;
    for (int i = 0; i < dimension; ++i) far = far || scalar::abs(step[0][i]) > 2 * lane(tolerance[i], index);
    if (far || repels(jacobian, slowest)) unsettled = unsettled || mask_of(1ULL << index);
  });
  return unsettled;
}

}  // namespace dyn
