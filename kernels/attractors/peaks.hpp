// Finds the maxima of a quantity along a flow's steps. They stand in for a section where there is none.
#pragma once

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

}  // namespace dyn
