// Explicit Runge-Kutta methods. The last stage is the slope at the step's end, which the dense output
// needs and the next step starts with.
#pragma once

#include "kernels/flow/dense.hpp"

namespace dyn {

// One step, stage by stage, so that the state and its tangent vectors can go side by side. No stage then has
// to be kept for long, which decides whether a larger system fits in the registers.
template <class Tableau, int N>
struct Stages {
  static constexpr int stages = Tableau::stages;

  Real slope[stages][N];

  // Where stage s takes its slope. Call it for s = 1, 2, ... once the slopes before it are there.
  template <class Step>
  DYN_INLINE void point(int s, const Real* y, const Step& step, Real* out) {
    constexpr int last = stages - 1;
    Real length = step.share(Tableau::factor(s));
    if constexpr (Tableau::splits) length = Tableau::length(s, step);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      if constexpr (Tableau::splits) {
        if (s == 1) out[i] = y[i];
        if (Tableau::moves(s, i)) out[i] = fma(length, slope[s - 1][i], out[i]);
      } else {
        const auto weight = static_cast<Scalar>(Tableau::weight(last, s - 1) / Tableau::factor(last));
        mean_[i] = s == 1 ? Real(weight) * slope[0][i] : fma(Real(weight), slope[s - 1][i], mean_[i]);
        const Real mean_slope =
            s == last ? mean_[i]
                      : combine(i, s, [s](int j) { return Tableau::weight(s, j) / Tableau::factor(s); });
        out[i] = fma(length, mean_slope, y[i]);
      }
    }
  }

  // Completes a trial that has its start and its end.
  template <class Step>
  DYN_INLINE void finish(const Step& step, Trial<N, Tableau::degree>& trial) const {
    const Real& h = step.h;
    copy(slope[stages - 1], trial.end_slope);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      trial.change[i] = Tableau::splits ? trial.end[i] - trial.start[i]
                                        : step.share(Tableau::factor(stages - 1)) * mean_[i];
      trial.bend[0][i] = trial.bend[1][i] = Real(0);
      if constexpr (!Tableau::is_straight) trial.bend_to_slopes(i, h, slope[0][i]);
      if constexpr (Tableau::degree == 4) {
        trial.bend[2][i] = h * combine(i, stages, [](int j) { return Tableau::quartic(j); });
        trial.error[i] = h * combine(i, stages, [](int j) { return Tableau::error_weight(j); });
      }
    }
  }

 private:
  Real mean_[N];  // of the slopes so far, with the weights of the whole step

  // Zeros and ones among the weights cost nothing.
  template <class Weight>
  DYN_INLINE Real combine(int i, int count, Weight weight) const {
    Real sum = Real(0);
    bool empty = true;
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) {
      const auto w = static_cast<Scalar>(weight(j));
      if (w == 0) continue;
      sum = !empty ? fma(Real(w), slope[j][i], sum) : w == 1 ? slope[j][i] : Real(w) * slope[j][i];
      empty = false;
    }
    return sum;
  }
};

template <class Tableau>
struct RungeKutta : Tableau {
  static constexpr bool implicit = false;
  static constexpr bool is_series = false;
  static constexpr int stages = Tableau::stages;
  template <int N>
  using TrialOf = Trial<N, Tableau::degree>;

  // slope(stage, y, out) evaluates the right-hand side. The last argument is for implicit methods.
  template <int N, class Step, class Slope, class Solve>
  static DYN_INLINE void integrate(const Real (&y)[N], const Real (&first_slope)[N], const Step& step,
                                   Trial<N, Tableau::degree>& trial, Slope&& slope, Solve&&) {
    Stages<Tableau, N> own;
    copy(first_slope, own.slope[0]);
    copy(y, trial.start);
    DYN_UNROLL_SERIES
    for (int s = 1; s < stages; ++s) {
      own.point(s, y, step, trial.end);
      slope(s, trial.end, own.slope[s]);
    }
    own.finish(step, trial);
  }
};

// What holds for a tableau unless it says otherwise.
struct PlainTableau {
  static constexpr int degree = 3;            // The interpolant is Hermite's cubic...
  static constexpr bool is_straight = false;  // ...and not the line between the step's ends.
  static constexpr bool splits = false;       // see kernels/flow/symplectic.hpp
};

struct EulerTableau : PlainTableau {
  static constexpr int stages = 2;
  static constexpr int error_order = 1;
  static constexpr bool is_straight = true;

  static constexpr double node(int s) { return s; }
  static constexpr double factor(int) { return 1; }
  static constexpr double weight(int, int) { return 1; }
};

// The trapezoidal rule, with Euler's step for its end.
struct HeunTableau : PlainTableau {
  static constexpr int stages = 3;
  static constexpr int error_order = 2;
  static constexpr bool is_straight = true;

  static constexpr double node(int s) { return s == 0 ? 0 : 1; }
  static constexpr double factor(int s) { return s == 1 ? 1 : 0.5; }
  static constexpr double weight(int s, int) { return factor(s); }
};

// The classical method.
struct Rk4Tableau : PlainTableau {
  static constexpr int stages = 5;
  static constexpr int error_order = 4;

  static constexpr double node(int s) { return s == 0 ? 0 : s < 3 ? 0.5 : 1; }
  static constexpr double factor(int s) { return s < 3 ? 0.5 : s == 3 ? 1 : 1.0 / 6; }
  static constexpr double weight(int s, int j) {
    return factor(s) * (s < 4 ? (j + 1 == s ? 1 : 0) : j == 0 || j == 3 ? 1 : 2);
  }
};

// Ch. Tsitouras, Comput. Math. Appl. 62 (2011) 770: order 5, with an estimate and an interpolant of order 4.
struct Tsit5Tableau : PlainTableau {
  static constexpr int stages = 7;
  static constexpr int degree = 4;
  static constexpr int error_order = 5;

  static constexpr double node(int s) {
    constexpr double c[] = {0, 0.161, 0.327, 0.9, 0.9800255409045097, 1, 1};
    return c[s];
  }
  static constexpr double factor(int) { return 1; }
  static constexpr double weight(int s, int j) {
    constexpr double a[stages][stages - 1] = {
        {},
        {0.161},
        {-0.008480655492356989, 0.335480655492357},
        {2.8971530571054935, -6.359448489975075, 4.3622954328695815},
        {5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525},
        {5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383},
        {0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081,
         2.324710524099774}};
    return a[s][j];
  }
  static constexpr double error_weight(int j) {
    constexpr double e[] = {-0.00178001105222577714,
                            -0.0008164344596567469,
                            0.007880878010261995,
                            -0.1447110071732629,
                            0.5823571654525552,
                            -0.45808210592918697,
                            1.0 / 66};
    return e[j];
  }
  // The interpolant is Hermite's cubic plus this much of theta^2 (1 - theta)^2.
  static constexpr double quartic(int j) {
    constexpr double d[] = {
        -1.0530884977290216, 0.1017, 2.490627285651253, -16.548102889244902, 47.37952196281928,
        -34.87065786149661,  2.5};
    return d[j];
  }
};

using Euler = RungeKutta<EulerTableau>;
using Heun = RungeKutta<HeunTableau>;
using Rk4 = RungeKutta<Rk4Tableau>;
using Tsit5 = RungeKutta<Tsit5Tableau>;

}  // namespace dyn
