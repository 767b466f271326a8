// Finds the maxima of a quantity along a flow's steps. They stand in for a section where there is none.
#pragma once

#include "kernels/attractors/scale.hpp"
#include "kernels/flow/step.hpp"

namespace dyn {

// Returns the lanes in which the quantity peaks within the share `cut` of a step, and sets `theta` to where.
// `rises(theta)` tells its direction, and `rising` carries that over from step to step.
template <int Rounds, class Rises>
DYN_INLINE Mask find_peak(Rises&& rises, const Real& cut, const Mask& lanes, Mask& rising, Real& theta) {
  const Mask still_rises = rises(cut);
  const Mask peaks = lanes && (rising || rises(Real(0))) && !still_rises;
  rising = (lanes && still_rises) || (!lanes && rising);
  theta = Real(0);
  if (!any(peaks)) return peaks;
  Real width = cut;
  DYN_ROLLED
  for (int round = 0; round < Rounds; ++round) {
    width = width * Real(0.5);
    theta = select(rises(theta + width), theta + width, theta);
  }
  return peaks;
}

// The same for `mixed(variables)`, which must be linear. If the step may begin at a kink, a peak there stays.
template <bool AtKinks, class System, class Mixed>
DYN_INLINE Mask find_linear_peak(const FlowStep<System>& step, Mixed&& mixed, const Real& cut,
                                 const Mask& lanes, Mask& rising, Real& theta) {
  // The derivative of the dense output, as a cubic.
  const Real b0 = mixed(step.trial.bend[0]);
  const Real b1 = mixed(step.trial.bend[1]);
  const Real b2 = System::Method::degree == 4 ? mixed(step.trial.bend[System::Method::degree - 2]) : Real(0);
  const Real c[4] = {mixed(step.trial.change) + b0, Real(2) * (b1 + b2 - b0), Real(-3) * (b1 + b2 + b2),
                     Real(4) * b2};
  const auto rises = [&](const Real& at) {
    return fma(fma(fma(c[3], at, c[2]), at, c[1]), at, c[0]) > Real(0);
  };
  const Mask peaks = find_peak<16>(rises, cut, lanes, rising, theta);
  if (!any(peaks)) return peaks;
  // The dense output's values are an order more accurate than its derivative.
  Real x[System::dimension], slope[System::dimension];
  step.trial.at(theta, x);
  System::step(step.context.constant, x, step.moment(theta), slope);
  const Real change = step.h * mixed(slope) / fma(fma(Real(3) * c[3], theta, c[2] + c[2]), theta, c[1]);
  const Mask smooth = AtKinks ? rises(Real(0)) : all_lanes();
  theta = select(smooth && abs(change) < Real(0.125), theta - change, theta);
  return peaks;
}

// The same on a step of Taylor's method, whose derivative is as accurate as its values.
template <class System, class Mixed>
DYN_INLINE Mask find_series_peak(const FlowStep<System>& step, Mixed&& mixed, const Real& cut,
                                 const Mask& lanes, Mask& rising, Real& theta) {
  const auto rises = [&](const Real& at) {
    Real rate[System::dimension];
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) rate[i] = step.trial.rate(i, at);
    return mixed(rate) > Real(0);
  };
  return find_peak<fraction_bits * 3 / 4>(rises, cut, lanes, rising, theta);
}

// With a scale, the maxima are those of the first feature that keeps swinging, which takes no units to
// choose. Otherwise they are those of a fixed mixture of the variables.
template <class Settings>
struct Peaks {
  using System = typename Settings::System;
  static constexpr int features = Settings::features;
  using Features = Real[features];

  Mask rising;
  Real lead;  // the number of that feature

  DYN_INLINE void choose_lead(const Scale<Settings>& scale, const Mask& lanes) {
    const Real before = lead;
    DYN_UNROLL
    for (int i = features - 1; i >= 0; --i) lead = select(lanes && scale.swings(i), Real(i), lead);
    rising = rising && lead == before;
  }

  DYN_INLINE Mask find(const FlowStep<System>& step, const Real& cut, const Mask& lanes, Real& theta) {
    if constexpr (Settings::records) {
      const auto rises = [&](const Real& at) {
        Real x[System::dimension];
        Features rate;
        step.trial.at(at, x);
        Settings::feature_rate(step.context.constant, x, step.moment(at), rate);
        return of_lead(rate) * step.h > Real(0);
      };
      constexpr int bits = System::Method::is_series ? fraction_bits * 3 / 4 : 22;
      return find_peak<bits>(rises, cut, lanes, rising, theta);
    } else {
      const auto quantity = [&](const Real* values) { return mixed(values); };
      if constexpr (System::Method::is_series) {
        return find_series_peak(step, quantity, cut, lanes, rising, theta);
      } else {
        return find_linear_peak<Settings::chosen_terms>(step, quantity, cut, lanes, rising, theta);
      }
    }
  }

  // Returns the lanes in which a jump counts as a point. Where terms are chosen, only one of the lead does:
  // an angle that is left out may drift, and wrap at any time.
  template <class Jump>
  DYN_INLINE Mask cross(const Jump& jump) {
    Mask counts = jump.lanes;
    if constexpr (Settings::chosen_terms) {
      Features before, landed;
      Settings::feature(jump.context.constant, jump.before, jump.at, before);
      Settings::feature(jump.context.constant, jump.landed, jump.at, landed);
      counts = counts && (of_lead(before) != of_lead(landed) || mixed(jump.landed) != mixed(jump.after));
    }
    rising = rising && !counts;
    return counts;
  }

 private:
  DYN_INLINE Real of_lead(const Features& values) const {
    Real value = values[0];
    DYN_UNROLL
    for (int i = 1; i < features; ++i) value = select(lead == Real(i), values[i], value);
    return value;
  }

  // The quantity whose maxima are sought, from values of the variables; 0 where it is a recorded term.
  DYN_INLINE Real mixed(const Real* values) const {
    if constexpr (Settings::scaled) {
      Features picked;
      DYN_UNROLL
      for (int i = 0; i < features; ++i)
        picked[i] = Settings::variable(i) >= 0 ? values[larger<i64>(Settings::variable(i), 0)] : Real(0);
      return of_lead(picked);
    } else {
      Real sum = Real(0);
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i) sum = fma(Real(generic_component(1, i)), values[i], sum);
      return sum;
    }
  }
};

}  // namespace dyn
