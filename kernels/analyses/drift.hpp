// How far a quantity that ought to be conserved gets from its first value, over all steps of the orbit.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct DriftKeys {
  DYN_KEY(Terms, conserved);
  DYN_KEY(Terms, magnitude);  // what its terms would add up to if none cancelled
  DYN_KEY(Result, drift_result);
  DYN_KEY(Result, doubts_result);
};

template <class Settings>
struct Drift : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr bool is_flow = System::is_flow;
  static constexpr Hooks hooks =
      keeps_state | Hook::finish | when(!is_flow, Hook::open | Hook::observe) |
      when(is_flow, Hook::follow | Hook::may_cruise_to | Hook::glide | Hook::arrive);

  Real first, drift;
  Real size;  // the larger magnitude at the orbit's ends; negative before the first step

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(first, drift, size);
  }
  DYN_INLINE void reset(const Here&) {
    first = drift = Real(0);
    size = Real(-1);
  }

  DYN_INLINE void open(const Here& context, const Seen& seen) {
    take_first(context, seen.value, seen.at, all_lanes());
  }
  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& lanes) {
    note(context, seen.value, seen.at, lanes);
  }

  template <class Step>
  DYN_INLINE void follow(const Step& step, const Real&, const Wide&, const Mask& lanes) {
    const Mask begins = lanes && size < Real(0);
    if (any(begins)) take_first(step.context, step.trial.start, step.moment_at_end(false), begins);
    note(step.context, step.trial.start, step.moment_at_end(false), lanes);
  }
  DYN_INLINE Mask may_cruise_to(const Wide&, const Wide&) const { return !(size < Real(0)); }
  template <class Step>
  DYN_INLINE void glide(const Step& step) {
    note(step.context, step.trial.start, step.moment_at_end(false), all_lanes());
  }
  DYN_INLINE void arrive(const Here& context, const Seen& seen, const Mask& lanes) {
    note(context, seen.value, seen.at, lanes);
    size = select(lanes, greater(magnitude_at(context, seen.value, seen.at), size), size);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const double largest = lane(drift, index);
    *context.template result<Scalar>(Settings::drift_result, index) = outcome.stored(largest);
    const bool is_large = outcome.whole && !(largest <= large_share * lane(size, index));
    *context.template result<u8>(Settings::doubts_result, index) = is_large ? bit_of(doubt_drift) : 0;
  }

 private:
  static constexpr double large_share = 1e-4;

  static DYN_INLINE Real magnitude_at(const Here& context, const Real* x, const Moment& at) {
    Real value;
    Settings::magnitude(context.constant, x, at, &value);
    return value;
  }

  DYN_INLINE void take_first(const Here& context, const Real* x, const Moment& at, const Mask& lanes) {
    Real value;
    Settings::conserved(context.constant, x, at, &value);
    first = select(lanes, value, first);
    size = select(lanes, magnitude_at(context, x, at), size);
  }

  // A NaN stays for good.
  DYN_INLINE void note(const Here& context, const Real* x, const Moment& at, const Mask& lanes) {
    Real value;
    Settings::conserved(context.constant, x, at, &value);
    Real largest = abs(value - first);
#if DYN_GPU && defined(DYN_SINGLE) && __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(largest) : "f"(drift));
#else
    largest = max(drift, largest);
#endif
    drift = select(lanes, largest, drift);
  }
};

}  // namespace dyn
