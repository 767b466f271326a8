// RODAS (Hairer and Wanner, Solving Ordinary Differential Equations II, section VI.4): an L-stable
// Rosenbrock method of order 4, with an estimate and an interpolant of order 3.
#pragma once

#include "kernels/flow/dense.hpp"

namespace dyn {

// Gaussian elimination with partial pivoting, in which each lane swaps its own rows.
template <int N>
struct Factorisation {
  Real matrix[N][N];
  Mask swapped[N][N];

  // In place. The diagonal then holds the pivots' reciprocals.
  DYN_INLINE void factorise() {
    DYN_UNROLL
    for (int k = 0; k < N; ++k) {
      DYN_UNROLL
      for (int row = k + 1; row < N; ++row) {
        swapped[k][row] = abs(matrix[row][k]) > abs(matrix[k][k]);
        DYN_UNROLL
        for (int j = k; j < N; ++j) swap_where(swapped[k][row], matrix[k][j], matrix[row][j]);
      }
      matrix[k][k] = Real(1) / matrix[k][k];
      DYN_UNROLL
      for (int row = k + 1; row < N; ++row) {
        matrix[row][k] = matrix[row][k] * matrix[k][k];
        DYN_UNROLL
        for (int j = k + 1; j < N; ++j) matrix[row][j] = fma(-matrix[row][k], matrix[k][j], matrix[row][j]);
      }
    }
  }

  DYN_INLINE void solve(Real* b) const {
    DYN_UNROLL
    for (int k = 0; k < N; ++k) {
      DYN_UNROLL
      for (int row = k + 1; row < N; ++row) swap_where(swapped[k][row], b[k], b[row]);
      DYN_UNROLL
      for (int row = k + 1; row < N; ++row) b[row] = fma(-matrix[row][k], b[k], b[row]);
    }
    DYN_UNROLL
    for (int k = N - 1; k >= 0; --k) {
      DYN_UNROLL
      for (int j = k + 1; j < N; ++j) b[k] = fma(-matrix[k][j], b[j], b[k]);
      b[k] = b[k] * matrix[k][k];
    }
  }

 private:
  static DYN_INLINE void swap_where(const Mask& mask, Real& a, Real& b) {
    const Real kept = a;
    a = select(mask, b, a);
    b = select(mask, kept, b);
  }
};

struct Rosenbrock {
  static constexpr bool implicit = true;
  static constexpr bool is_series = false;
  static constexpr bool is_straight = false;
  static constexpr int stages = 7;  // The last is only the slope at the end.
  static constexpr int degree = 3;
  static constexpr int error_order = 4;
  static constexpr double gamma = 0.25;
  template <int N>
  using TrialOf = Trial<N, degree>;

  static constexpr double node(int s) {
    constexpr double c[] = {0, 0.386, 0.21, 0.63, 1, 1, 1};
    return c[s];
  }
  // Time is a variable too; this is its increment in a stage, over h.
  static constexpr double time_increment(int s) {
    constexpr double d[] = {0.25, -0.1043, 0.1035, -0.0362, 0, 0};
    return d[s];
  }

  // solve(stage, b) replaces b by the stage's increment: (1 / (gamma h) - J)^-1 b, with time's share.
  template <int N, class Step, class Slope, class Solve>
  static DYN_INLINE void integrate(const Real (&y)[N], const Real (&first_slope)[N], const Step& step,
                                   Trial<N, degree>& trial, Slope&& slope, Solve&& solve) {
    const Real rate = Real(1) / step.h;
    Real k[stages - 1][N];
    copy(y, trial.start);
    copy(first_slope, k[0]);
    solve(0, k[0]);
    DYN_UNROLL_STAGES
    for (int s = 1; s < stages; ++s) {
      Real stage[N];
      DYN_UNROLL
      for (int i = 0; i < N; ++i) {
        trial.change[i] = s < 5 ? combine(k, i, s, s - 1) : trial.change[i] + k[s - 1][i];
        stage[i] = y[i] + trial.change[i];
      }
      if (s + 1 == stages) {
        copy(stage, trial.end);
        slope(s, stage, trial.end_slope);
      } else {
        slope(s, stage, k[s]);
        DYN_UNROLL
        for (int i = 0; i < N; ++i) k[s][i] = fma(rate, combine(k, i, s, s + 3), k[s][i]);
        solve(s, k[s]);
      }
    }
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      trial.error[i] = k[5][i];
      trial.bend[0][i] = combine(k, i, 5, 9);
      trial.bend[1][i] = combine(k, i, 5, 10);
    }
  }

 private:
  // Rows 0 to 3 give the stages' states, 4 to 8 their right-hand sides, 9 and 10 the interpolant.
  static constexpr double weight(int row, int j) {
    constexpr double w[11][5] = {
        {1.544},
        {0.9466785280815826, 0.2557011698983284},
        {3.314825187068521, 2.896124015972201, 0.9986419139977817},
        {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
        {-5.6688},
        {-2.430093356833875, -0.2063599157091915},
        {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
        {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
        {8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054},
        {10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662},
        {-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872}};
    return w[row][j];
  }

  template <int N>
  static DYN_INLINE Real combine(const Real (&k)[stages - 1][N], int i, int count, int row) {
    Real sum = Real(weight(row, 0)) * k[0][i];
    DYN_UNROLL_STAGES
    for (int j = 1; j < count; ++j) sum = fma(Real(weight(row, j)), k[j][i], sum);
    return sum;
  }
};

}  // namespace dyn
