// The points that a flow shows to analyses of sequences and grids: its section, or samples at equal times.
#pragma once

#include "kernels/flow/surfaces.hpp"

namespace dyn {

struct SectionKeys {
  DYN_KEY(Flag, has_section);
  DYN_KEY(Flag, sampled);  // without a section, some analysis needs samples at equal times
  // For a section of zeros.
  DYN_KEY(Flag, section_of_maxima);
  DYN_KEY(Size, section_direction);  // 1 up, -1 down, 0 both
  DYN_KEY(Terms, section);
  DYN_KEY(Terms, section_noise);
  DYN_KEY(Flag, section_is_tame);  // as kernels/flow/crossings.hpp needs it
  DYN_KEY(Flag, may_defer_crossings);
  DYN_KEY(Terms, section_rate);  // along the moment's direction; for maxima, the variable's
};

// Points at the multiples of the course's interval.
template <class System>
struct TimedSection {
  static constexpr bool finds_zeros = false;

  Wide next;  // the multiple

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(next);
  }

  // No analysis wants a point up to `needed_after`.
  DYN_INLINE void reset(const Context<System>&, const Course& course, const Real*, const Moment&, const Real&,
                        const Wide& needed_after) {
    next = greater(floor(needed_after / course.interval), Wide(1.0));
  }

  DYN_INLINE Real step_limit(const Course& course, const Wide& elapsed) const {
    // An orbit that has leapt may have left many points behind.
    return narrow(greater((next + Wide(16.0)) * course.interval - elapsed, course.interval));
  }

  DYN_INLINE Mask may_cruise_to(const Course& course, const Wide& elapsed) const {
    return !(next * course.interval <= elapsed * Wide(time_slack));
  }

  // Calls emit(sample, elapsed, lanes) for the points up to `cut`, in order.
  template <class Emit>
  DYN_INLINE void scan(const FlowStep<System>& step, const Real& cut, const Mask& lanes, Emit&& emit) {
    const Wide reached = step.elapsed(cut) * Wide(time_slack);
    while (true) {
      const Wide due = next * step.course.interval;
      const Mask here = lanes && due <= reached;
      if (!any(here)) return;
      Sample<System> seen = step.sample(lesser(step.theta_of(due), cut));
      seen.at.time = step.course.time(lesser(due, step.course.length));
      emit(seen, due, here);
      next = select(here, next + Wide(1.0), next);
    }
  }

  template <class Emit>
  DYN_INLINE void jump(const FlowStep<System>&, const Jump<System>&, const Real&, const Real*, Emit&&) {}
};

// Zeros of the generated `section`. For maxima that is a variable's slope, and its second value the variable.
template <class System>
struct ZeroSection {
  static constexpr bool finds_zeros = true;

  Watch watch;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    watch.serialise(visit);
  }

  DYN_INLINE void reset(const Context<System>& context, const Course& course, const Real* x, const Moment& at,
                        const Real& first_step, const Wide&) {
    watch.reset(sign(level(context, course, x, at)), first_step);
  }

  DYN_INLINE Real step_limit(const Course&, const Wide&) const { return watch.step_limit(); }

  template <class Emit>
  DYN_INLINE void scan(const FlowStep<System>& step, const Real& cut, const Mask& lanes, Emit&& emit) {
    Mask unclear = lanes;
    if constexpr (System::section_is_tame) {
      Real bounds[4];
      bound(step, bounds);
      unclear = lanes && !watch.passes(bounds, noise_in(step), abs(step.h), lanes && cut == Real(1));
    }
    if (any(unclear)) scan_above(noise_in(step), step, cut, unclear, emit);
  }

  template <class Emit>
  DYN_INLINE void scan_above(const Real& noise, const FlowStep<System>& step, const Real& cut,
                             const Mask& lanes, Emit&& emit) {
    const auto function = [&](const Real& theta) {
      Real x[System::dimension];
      step.trial.at(theta, x);
      return level(step.context, step.course, x, step.moment(theta));
    };
    Real theta = Real(0);
    for (Mask found = lanes;;) {
      found = watch.find(function, noise, abs(step.h), theta, cut, found);
      if (!any(found)) return;
      // A flow at rest on the section only jitters across it.
      const Mask counts = found && watch.armed && watch.side != Real(System::section_direction);
      if (any(counts)) emit(step.sample(theta), step.elapsed(theta), counts);
      watch.side = select(found, -watch.side, watch.side);
      watch.armed = watch.armed && !found;
    }
  }

  // A jump across the section is no crossing, but a rise that a jump ends is a maximum.
  template <class Emit>
  DYN_INLINE void jump(const FlowStep<System>& step, const Jump<System>& jump, const Real& cut,
                       const Real* new_mode, Emit&& emit) {
    Moment beyond = jump.at;
    beyond.mode = new_mode;
    Real before[2], landed[2], after[2];
    System::section(step.context.constant, jump.before, jump.at, before);
    System::section(step.context.constant, jump.landed, beyond, landed);
    System::section(step.context.constant, jump.after, beyond, after);
    Real side = sign(level(step.context, step.course, jump.after, beyond));
    Mask changed = jump.lanes && before[0] != after[0] && side != watch.side;
    if constexpr (System::section_of_maxima) {
      const Mask peak = jump.lanes && watch.armed && watch.side > Real(0) &&
                        (landed[1] < before[1] || (landed[1] == before[1] && side <= Real(0)));
      if (any(peak)) emit(step.sample(cut), step.elapsed(cut), peak);
      changed = changed || peak;
    } else {
      // An angle that wraps onto the section passes through it, in the direction opposite to its jump.
      const Mask onto = jump.lanes && abs(after[0]) < Real(0x1p12 * epsilon) * abs(landed[0]) && watch.armed;
      side = select(onto, sign(landed[0]), side);
      const Mask counts = onto && -side != Real(System::section_direction);
      if (any(counts)) emit(Sample<System>(step.context, jump.after, beyond), step.elapsed(cut), counts);
      changed = changed || onto;
    }
    watch.side = select(changed, side, watch.side);
    watch.armed = watch.armed && !changed;
  }

  // Of a tame term: the four Bernstein coefficients over a step. For maxima the inner two are those of the
  // interpolant's own slope, which is a quadratic, and they are longer by a third of the step's size.
  static DYN_INLINE void bound(const FlowStep<System>& step, Real (&b)[4]) {
    constexpr int dimension = System::dimension;
    Real bounds[1][4];
    const auto value = [&](const Real*, const Real* x, const Moment& at, Real* out) {
      *out = ZeroSection::level(step.context, step.course, x, at);
    };
    step.bound(value, DYN_FUNCTION(System::section_rate), bounds);
    copy(bounds[0], b);
    if constexpr (System::section_of_maxima) {
      Real rate[2], change[dimension + 1], rise[1];
      step.rates_at_end(false, DYN_FUNCTION(System::section_rate), rate);
      step.rates_at_end(true, DYN_FUNCTION(System::section_rate), rate + 1);
      DYN_UNROLL
      for (int i = 0; i <= dimension; ++i) change[i] = i < dimension ? step.trial.change[i] : step.h;
      System::section_rate(step.context.constant, step.trial.start, step.moment_at_end(false, change), rise);
      b[1] = b[2] = fma(step.rate_unit() * Real(-1.0 / 3), rate[0] + rate[1], rise[0]);
    }
  }

 protected:
  static DYN_INLINE Real noise_in(const FlowStep<System>& step) {
    Real scales[System::dimension + 1], noise[1];
    step.noise(scales);
    System::section_noise(step.context.constant, step.trial.start, step.moment(Real(0), scales), noise);
    return noise[0];
  }

  static DYN_INLINE Real level(const Context<System>& context, const Course& course, const Real* x,
                               const Moment& at) {
    Real value[2];
    System::section(context.constant, x, at, value);
    return System::section_of_maxima ? value[0] * course.heading : value[0];
  }
};

}  // namespace dyn
