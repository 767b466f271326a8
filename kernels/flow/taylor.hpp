// Taylor's method: a step follows the solution's own power series. Order and step are chosen as by Jorba and
// Zou (Exp. Math. 14 (2005) 99): the step is as long as leaves the last two terms within the tolerance.
#pragma once

#include "kernels/flow/logarithms.hpp"
#include "kernels/flow/series.hpp"

namespace dyn {

// A step as a polynomial in its share `theta`. It stands in for a Trial.
template <int N, int Order>
struct SeriesTrial {
  Real start[N], end[N], change[N];
  Real coefficient[N][Order + 1];
  Real error[N];
  Real end_slope[N];

  DYN_INLINE void at(const Real& theta, Real* out) const {
    DYN_UNROLL
    for (int i = 0; i < N; ++i) out[i] = fma(theta, mean_rate(i, theta), start[i]);
  }

  // The derivative by theta.
  DYN_INLINE Real rate(int i, const Real& theta) const {
    Real sum = Real(Order) * coefficient[i][Order];
    DYN_UNROLL_SERIES
    for (int k = Order - 1; k > 0; --k)
      sum = fma(sum, theta, Real(static_cast<Scalar>(k)) * coefficient[i][k]);
    return sum;
  }

  // Once the coefficients are there.
  DYN_INLINE void complete(int i) {
    change[i] = mean_rate(i, Real(1));
    end[i] = start[i] + change[i];
  }

 private:
  DYN_INLINE Real mean_rate(int i, const Real& theta) const {
    Real sum = coefficient[i][Order];
    DYN_UNROLL_SERIES
    for (int k = Order - 1; k > 0; --k) sum = fma(sum, theta, coefficient[i][k]);
    return sum;
  }
};

template <int Order>
struct Taylor {
  static constexpr bool implicit = false;
  static constexpr bool is_series = true;
  static constexpr bool is_straight = false;
  static constexpr int stages = 2;  // its start and its end
  static constexpr int degree = Order;
  static constexpr int error_order = Order;
  template <int N>
  using TrialOf = SeriesTrial<N, Order>;

  static constexpr double node(int s) { return s; }

  // Finds the state's series for the whole of the step, and then shortens that as far as it must.
  template <class Step>
  static DYN_INLINE void expand(Step& step) {
    using System = typename Step::System;
    constexpr int dimension = System::dimension;
    auto& trial = step.trial;
    Series<System, Order> series;
    Real values[System::term_count];
    System::term_values(step.context.constant, trial.start, step.moment_at_end(false), values);
    series.start(values);
    series.each_order([&](int k) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        series.of[1 + i][k] = series.integral(System::rate_term(i), k, step.h);
      if (k < Order) series.template extend<0, System::term_count>(k, step.h);
    });

    Int last = Int(0), last_but_one = Int(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      const Real* own = series.of[1 + i];
      const Real scale = rough_reciprocal(step.tolerance(i, greater(Real(0.25) * abs(own[1]), abs(own[0]))));
      last = greater(upper_word(own[Order] * scale), last);
      last_but_one = greater(upper_word(own[Order - 1] * scale), last_but_one);
    }
    const Int excess = greater(root(last, Order), root(last_but_one, Order - 1)) + Int(log_units(0.2));
    const Real share = step.shorten(rough_exp2(-lesser(greater(excess, Int(0)), Int(log_units(8)))));

    Real power = Real(1);
    DYN_UNROLL_SERIES
    for (int k = 1; k <= Order; ++k) {
      power = power * share;
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) trial.coefficient[i][k] = series.of[1 + i][k] * power;
    }
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) trial.complete(i);
  }

  // The series knows the equations only at the step's start. So once the slope at the end is there, the error
  // is taken from how far it is from the series' own, which shows what the last terms cannot: a saturated
  // sigmoid that has flipped, or a root that has left its zero.
  template <class Step>
  static DYN_INLINE void check(Step& step) {
    auto& trial = step.trial;
    DYN_UNROLL
    for (int i = 0; i < Step::dimension; ++i) {
      const Real defect = abs(fma(step.h, trial.end_slope[i], -trial.rate(i, Real(1))));
      const Real rounding =
          Real(32 * epsilon) * (abs(trial.coefficient[i][1]) + abs(trial.coefficient[i][2]));
      trial.error[i] = select(defect <= rounding, Real(0), Real(0.125) * defect);
    }
  }

  // Takes `Count` tangent vectors, and then the logarithm of a volume, through the state's step.
  template <class Settings, int Count, bool WithVolume, class Step, class Trial>
  static DYN_INLINE void expand_tangents(const Step& step, Trial& trial) {
    constexpr int dimension = Step::dimension;
    constexpr int shared = Settings::first_term_of_vector;
    Series<Settings, Order> series;
    const auto start = [&](int vector) {
      Real in[1][dimension], values[1][Settings::term_count];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        in[0][i] = Count > 0 ? trial.start[vector * dimension + i] : Real(0);
      Settings::template term_values_with_vector<1>(step.context.constant, step.trial.start,
                                                    step.moment_at_end(false), in, values);
      series.start(values[0]);
    };
    start(0);
    series.each_order([&](int k) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) series.of[1 + i][k] = step.trial.coefficient[i][k];
      if constexpr (WithVolume)
        trial.coefficient[Count * dimension][k] = series.integral(Settings::volume_term, k, step.h);
      if (k < Order) series.template extend<0, shared>(k, step.h);
    });
    DYN_ROLLED
    for (int vector = 0; vector < Count; ++vector) {
      if (vector > 0) start(vector);
      series.each_order([&](int k) {
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) {
          series.of[1 + dimension + i][k] = series.integral(Settings::rate_term(i), k, step.h);
          trial.coefficient[vector * dimension + i][k] = series.of[1 + dimension + i][k];
        }
        if (k < Order) series.template extend<shared, Settings::term_count>(k, step.h);
      });
    }
    // Terms fall by about e^2 with each order, so this is well above the first that is left out.
    DYN_UNROLL_VECTORS
    for (int i = 0; i < Count * dimension + (WithVolume ? 1 : 0); ++i) {
      trial.complete(i);
      trial.error[i] = fma(Real(0.5), abs(trial.coefficient[i][Order]),
                           Real(1.0 / 16) * abs(trial.coefficient[i][Order - 1]));
    }
  }

 private:
  // The logarithm of a root of the number with this upper word.
  static DYN_INLINE Int root(const Int& word, int degree) {
    return rough_log2(from_upper_word(word)) * Int(log_units(1.0 / degree) + 1) >> Int(log_bits);
  }
};

}  // namespace dyn
