// The first time at which a condition holds on a noisy orbit. Only the ends of steps are looked at, as the
// path between them is not known; the planner moves the threshold to make up for that.
#pragma once

#include "kernels/analyses/first_time.hpp"

namespace dyn {

struct NoisyFirstTimeKeys {
  // No other analysis needs the state at the stop, so a cruise may run past it.
  DYN_KEY(Flag, stops_late);
};

template <class Settings>
struct NoisyFirstTime : FirstTime<Settings> {
  using System = typename Settings::System;
  using Step = FlowStep<System>;
  static constexpr Hooks hooks =
      keeps_state | Hook::finish | Hook::set_course | Hook::may_cruise_to | Hook::glide |
      when(!Settings::stop, Hook::follow) | when(Settings::stop, Hook::cut_short) |
      when(Settings::stops_late, Hook::stopped) | when(false, Hook::observe | Hook::observe_repeated);

  DYN_INLINE void set_course(const Course&, const Wide& after) { after_ = after; }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return Settings::stop && !Settings::stops_late ? elapsed < after : all_lanes();
  }

  DYN_INLINE void glide(const Step& step) { follow(step, Real(1), after_, step.live); }

  DYN_INLINE void follow(const Step& step, Real cut, const Wide& after, const Mask& lanes) {
    cut_short(step, cut, after, lanes);
  }

  DYN_INLINE Mask cut_short(const Step& step, Real& cut, const Wide& after, const Mask& lanes) {
    Real first, last;
    Settings::shortfall(step.context.constant, step.trial.start, step.moment_at_end(false), &first);
    Settings::shortfall(step.context.constant, step.trial.end, step.moment_at_end(true), &last);
    Mask met = both(both(lanes, either(first < Real(0), last < Real(0))), is_nan(this->time));
    if (!any(met)) return met;
    // The part of the step in which the line between these values is negative, as far as it is measured.
    const Real zero = first / (first - last);
    const Real begin = greater(step.theta_of(after), select(first < Real(0), Real(0), zero));
    met = met && step.to > after && begin <= lesser(cut, select(last < Real(0), Real(1), zero));
    this->time = select(met, step.course.time(step.elapsed(begin)), this->time);
    cut = select(met, begin, cut);
    return met;
  }

 private:
  Wide after_;
};

}  // namespace dyn
