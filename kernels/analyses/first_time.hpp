// The first step or time at which a condition holds. It stands even if the orbit diverges afterwards, as
// one that has escaped usually does.
#pragma once

#include "kernels/flow/step.hpp"
#include "kernels/flow/watch.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct FirstTimeKeys {
  DYN_KEY(Terms, holds);      // 1 where the condition does, and else 0
  DYN_KEY(Flag, autonomous);  // the condition depends on the state alone
  DYN_KEY(Flag, stop);        // the orbit ends there
  DYN_KEY(Result, first_time_result);
  // For flows.
  DYN_KEY(Terms, shortfall);
  DYN_KEY(Terms, shortfall_noise);
  DYN_KEY(Flag, shortfall_is_tame);  // as kernels/flow/crossings.hpp explains it
  DYN_KEY(Terms, shortfall_rate);
};

template <class Settings>
struct FirstTime : Analysis<Settings> {
  using Here = Context<typename Settings::System>;
  using Seen = Sample<typename Settings::System>;
  static constexpr Hooks hooks =
      observer | when(Settings::autonomous, Hook::observe_repeated) | when(Settings::stop, Hook::stopped);

  Wide time;  // NaN until then

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(time);
  }
  DYN_INLINE void reset(const Here&) { time = not_a_number(); }
  DYN_INLINE Mask stopped() const { return !is_nan(time); }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    Real holds[1];
    Settings::holds(context.constant, seen.value, seen.at, holds);
    time = select(live && is_nan(time) && holds[0] != Real(0), seen.at.time, time);
  }
  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live, const Wide&) {
    observe(context, seen, live);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome&) {
    *context.template result<double>(Settings::first_time_result, index) = lane(time, index);
  }
};

// The generated `shortfall` is positive where the condition does not hold, and negative where it does.
template <class Settings>
struct FlowFirstTime : FirstTime<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  // It finds the time within a step, so it is not shown points.
  static constexpr Hooks hooks = keeps_state | Hook::finish | Hook::may_cruise_to | Hook::limit_step |
                                 Hook::arrive | when(!Settings::stop, Hook::follow) |
                                 when(Settings::stop, Hook::cut_short) |
                                 when(false, Hook::observe | Hook::observe_repeated | Hook::stopped);

  Watch watch;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(this->time);
    watch.serialise(visit);
  }

  DYN_INLINE void reset(const Here&) {
    this->time = not_a_number();
    watch.reset(Real(1), Real(0));
  }

  DYN_INLINE Real limit_step(const Real& size) const {
    return select(is_nan(this->time) && watch.reach > Real(0), lesser(watch.step_limit(), size), size);
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return elapsed < after || !is_nan(this->time);
  }

  DYN_INLINE void follow(const FlowStep<System>& step, const Real& cut, const Wide& after,
                         const Mask& lanes) {
    Real unused = cut;
    cut_short(step, unused, after, lanes);
  }

  DYN_INLINE Mask cut_short(const FlowStep<System>& step, Real& cut, const Wide& after, const Mask& lanes) {
    const Mask open = lanes && is_nan(this->time) && step.elapsed(cut) > after;
    if (!any(open)) return open;
    Real theta = step.theta_of(after);
    this->observe(step.context, step.sample(theta), open);
    // In the first step the scale of the condition is not known yet.
    watch.reach = select(open && watch.reach == Real(0), Real(0x1p-12) * abs(step.h), watch.reach);

    Real scales[System::dimension + 1], noise[1];
    step.noise(scales);
    Settings::shortfall_noise(step.context.constant, step.trial.start, step.moment(Real(0), scales), noise);
    const auto shortfall = [&](const Real& at) {
      Real x[System::dimension], value[1];
      step.trial.at(at, x);
      Settings::shortfall(step.context.constant, x, step.moment(at), value);
      return value[0];
    };
    Mask unclear = open && is_nan(this->time);
    if constexpr (Settings::shortfall_is_tame) {
      Real bounds[1][4];
      step.bound(DYN_FUNCTION(Settings::shortfall), DYN_FUNCTION(Settings::shortfall_rate), bounds);
      unclear = unclear && !watch.passes(bounds[0], noise[0], abs(step.h), unclear);
    }
    const Mask found = watch.find(shortfall, noise[0], abs(step.h), theta, cut, unclear);
    this->time = select(found, step.course.time(step.elapsed(theta)), this->time);
    const Mask met = open && !is_nan(this->time);
    cut = select(met, theta, cut);
    return met;
  }

  DYN_INLINE void arrive(const Here& context, const Sample<System>& last, const Mask& lanes) {
    this->observe(context, last, lanes);
  }
};

}  // namespace dyn
