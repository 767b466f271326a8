// Finds the fault, if any, that has spoilt a flow's step.
#pragma once

#include "kernels/flow/step.hpp"
#include "kernels/orbit/faults.hpp"

namespace dyn {

template <class System>
struct StepFault {
  using Method = typename System::Method;

  Real marker = Real(0);  // of the failure; 0 in lanes that have none
  // The fault is so near that no shorter step can get past it. Further off, a stage may only have overshot.
  Mask is_at_hand = no_lanes();

  DYN_INLINE StepFault(const FlowStep<System>& step, const Mask& live) {
    Mask sound = all_finite<System>(step.trial.end);
    if constexpr (System::noises == 0) sound = both(sound, all_finite<System>(step.trial.end_slope));
    if (__builtin_expect(any(both(live, !sound)), 0)) examine(step, live && !sound);
  }

  DYN_INLINE Mask found() const { return marker != Real(0); }

 private:
  DYN_INLINE void examine(const FlowStep<System>& step, const Mask& lanes) {
    // The slope failed at the stage before the first one that is not finite.
    Real x[System::dimension];
    copy(step.stage[Method::stages - 1].x, x);
    Real node = Real(1);
    DYN_UNROLL_SERIES
    for (int s = Method::stages - 2; s >= 0; --s) {
      const Mask spoilt = !all_finite<System>(step.stage[s + 1].x);
      copy_where(spoilt, step.stage[s].x, x);
      node = select(spoilt, Real(static_cast<Scalar>(Method::node(s))), node);
    }
    System::fault(step.context.constant, x, step.moment(node), &marker);
    marker = select(lanes, marker, Real(0));

    constexpr Scalar nearness = sizeof(Scalar) == 4 ? 0x1p-21 : 0x1p-30;
    is_at_hand = found() && widen(abs(step.h)) <= step.course.length * Wide(0x1p-12);
    if constexpr (System::adaptive) {
      DYN_UNROLL
      for (int i = 0; i < System::dimension; ++i) {
        const Real start = step.stage[0].x[i];
        const Real floor = Tolerance<System>::has_atol(i) ? Tolerance<System>::atol(i) : Real(0);
        is_at_hand = is_at_hand && abs(x[i] - start) <= fma(Real(nearness), abs(start), floor);
      }
    }
  }
};

}  // namespace dyn
