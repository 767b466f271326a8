// Where a flow is not smooth: its events, the switches in its right-hand side, and the ends of its angles.
// A step is cut at the first such surface, so that no method ever steps across one.
//
// The generated `guards` are the events' functions, and then one for each switch, which is not negative
// while the switch's mode is right.
#pragma once

#include "kernels/flow/step.hpp"
#include "kernels/flow/watch.hpp"
#include "kernels/generic.hpp"

namespace dyn {

// A `_rate` is a derivative along the moment's direction, and a `_noise` how far errors of the sizes in that
// direction can move a term.
struct SurfaceKeys {
  DYN_KEY(Size, event_count);
  DYN_KEY(Size, guard_count);
  DYN_KEY(Size, mode_count);
  DYN_KEY(Sizes, event_direction);
  DYN_KEY(Sizes, start_side);  // of an orbit that starts on an event's surface; 0 for the way that it moves
  DYN_KEY(Sizes, guard_is_tame);  // as kernels/flow/crossings.hpp explains it
  DYN_KEY(Terms, guards);
  DYN_KEY(Terms, guard_rates);
  DYN_KEY(Terms, guard_noise);
  DYN_KEY(Terms, modes);  // the right side of each switch
  DYN_KEY(Terms, reset);  // of the moment's event
  DYN_KEY(Terms, reset_rate);
  DYN_KEY(Terms, wrap);  // brings angles back into their range
};

// A passage through one or more surfaces at one time, in the lanes of `lanes`.
template <class System>
struct Jump {
  static constexpr int dimension = System::dimension;
  static constexpr int guards = System::guard_count;

  const Context<System>& context;
  Mask lanes;
  Moment at;
  Mask crossed[guards], fired[guards];
  Mask deferred[guards];  // crossed too, but left to a jump of its own straight after this one
  Real before[dimension], after[dimension];
  Real landed[dimension];  // after the events, before angles wrap
  // The slopes, each followed by 1 for time.
  Real slope_before[dimension + 1], slope_after[dimension + 1];

  DYN_INLINE Moment along(const Real* direction) const {
    return context.at_time(at.time, at.mode, direction);
  }

  // Applies the events that fired, in their order, to `x`, and their derivatives to `change` if there is one.
  DYN_INLINE void apply_events(Real (&x)[dimension], Real* change) const {
    DYN_UNROLL
    for (int event = 0; event < System::event_count; ++event) {
      if (!any(fired[event])) continue;
      Real image[dimension];
      Moment moment = along(change);
      moment.event = Real(static_cast<Scalar>(event));
      if (change != nullptr) {
        System::reset_rate(context.constant, x, moment, image);
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) change[i] = select(fired[event], image[i], change[i]);
      }
      System::reset(context.constant, x, moment, image);
      copy_where(fired[event], image, x);
    }
  }

  // The saltation matrix. A neighbouring orbit meets the surface a little later, is reset there, and lags
  // by as much on the other side.
  DYN_INLINE void carry(Real (&vector)[dimension]) const {
    Real change[dimension + 1];
    DYN_UNROLL
    for (int i = 0; i <= dimension; ++i) change[i] = i < dimension ? vector[i] : Real(0);
    Real offset[guards], approach[guards];
    System::guard_rates(context.constant, before, along(change), offset);
    System::guard_rates(context.constant, before, along(slope_before), approach);
    Real delay = Real(0);
    DYN_UNROLL
    for (int j = guards - 1; j >= 0; --j)
      delay = select(crossed[j] && approach[j] != Real(0), -offset[j] / approach[j], delay);
    DYN_UNROLL
    for (int i = 0; i <= dimension; ++i) change[i] = fma(delay, slope_before[i], change[i]);
    Real x[dimension];
    copy(before, x);
    apply_events(x, change);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i)
      vector[i] = select(lanes, fma(-delay, slope_after[i], change[i]), vector[i]);
  }
};

template <class System>
struct Surfaces {
  static constexpr int dimension = System::dimension;
  static constexpr int guards = System::guard_count;
  using Step = FlowStep<System>;

  Watch watch[guards];
  Real mode[larger<int>(System::mode_count, 1)];
  Real chatter;  // jumps in a row with next to nothing between them
  Wide last_jump;
  Mask bounced[guards];  // its event last sent the orbit back to the side that it came from

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    DYN_UNROLL
    for (int j = 0; j < guards; ++j) watch[j].serialise(visit);
    visit(mode, chatter, last_jump, bounced);
  }

  // `at` must point to `mode`, which must be set; `velocity` is the slope and 1, along the orbit's heading.
  DYN_INLINE void reset(const Context<System>& context, const Real* x, Moment at, const Real* velocity,
                        const Real& first_step) {
    Real value[guards], rate[guards];
    at.direction = velocity;
    System::guards(context.constant, x, at, value);
    System::guard_rates(context.constant, x, at, rate);
    DYN_UNROLL
    for (int j = 0; j < guards; ++j) {
      Real side = Real(1);
      if (j < System::event_count) {
        // An orbit that starts on a wall or a threshold is on the side from which that acts.
        const Real on_surface = System::start_side(j) != 0 ? Real(System::start_side(j)) : rate[j];
        side = sign(select(value[j] == Real(0), on_surface, value[j]));
      }
      watch[j].reset(side, first_step);
    }
    fill(bounced, no_lanes());
    chatter = Real(0);
    last_jump = 0.0;
  }

  DYN_INLINE Real step_limit() const {
    Real limit = watch[0].step_limit();
    DYN_UNROLL
    for (int j = 1; j < guards; ++j) limit = lesser(watch[j].step_limit(), limit);
    return limit;
  }

  // Lowers `cut` from 1 to the first surface, and returns the lanes that have one.
  DYN_INLINE Mask find(const Step& step, const Mask& lanes, Real& cut) {
    Real scales[dimension + 1], noise[guards];
    step.noise(scales);
    System::guard_noise(step.context.constant, step.trial.start, step.moment(Real(0), scales), noise);
    Mask unclear[guards];
    pass_tame_guards(step, noise, lanes, unclear);
    Mask found = no_lanes();
    DYN_UNROLL_ON_GPU
    for (int j = 0; j < guards; ++j) {
      if (!any(unclear[j])) continue;
      const auto guard = [&](const Real& theta) {
        Real x[dimension], value[guards];
        step.trial.at(theta, x);
        System::guards(step.context.constant, x, step.moment(theta), value);
        return value[j];
      };
      Real theta = Real(0);
      const Mask wild = step.unresolved();
      watch[j].reach = select(wild && unclear[j], abs(step.h), watch[j].reach);
      const Mask here =
          watch[j].find(guard, select(wild, Real(infinity()), noise[j]), abs(step.h), theta, cut, unclear[j]);
      cut = select(here, theta, cut);
      found = found || here;
    }
    return found;
  }

  // Fills in the jump, whose lanes and moment are set. The modes stay as they were until finish().
  DYN_INLINE void prepare(const Real (&x)[dimension], Jump<System>& jump) {
    const Real* constant = jump.context.constant;
    copy(x, jump.before);
    System::guards(constant, x, jump.at, value_before_);
    System::step(constant, jump.before, jump.at, jump.slope_before);
    jump.slope_before[dimension] = jump.slope_after[dimension] = Real(1);
    DYN_UNROLL
    for (int j = 0; j < guards; ++j)
      jump.crossed[j] = jump.lanes && watch[j].side * value_before_[j] < Real(0);
    defer_other_surfaces(jump);
    DYN_UNROLL
    for (int j = 0; j < guards; ++j) {
      // The direction is 1 for up, -1 for down, and 0 for both.
      jump.fired[j] = j < System::event_count
                          ? jump.crossed[j] && watch[j].side != Real(System::event_direction(j))
                          : no_lanes();
    }
    copy(x, jump.landed);
    jump.apply_events(jump.landed, nullptr);
    System::wrap(constant, jump.landed, jump.at, jump.after);
    System::modes(constant, jump.after, jump.at, next_mode_);
    DYN_UNROLL
    for (int m = 0; m < System::mode_count; ++m)
      next_mode_[m] = select(jump.deferred[System::event_count + m], mode[m], next_mode_[m]);
    Moment beyond = jump.at;
    beyond.mode = next_mode_;
    System::step(constant, jump.after, beyond, jump.slope_after);
  }

  DYN_INLINE const Real* next_modes() const { return next_mode_; }

  // Returns the lanes that chatter or slide.
  DYN_INLINE Mask finish(const Jump<System>& jump, const Step& step, const Wide& elapsed,
                         const Real& usual_step) {
    copy_where(jump.lanes, next_mode_, mode);
    Real value[guards], rate[guards];
    System::guards(jump.context.constant, jump.after, jump.at, value);
    System::guard_rates(jump.context.constant, jump.after, jump.along(jump.slope_after), rate);
    Mask idle = narrow(elapsed - last_jump) <= Real(epsilon < 1e-10 ? 0x1p-22 : 0x1p-8) * usual_step;
    DYN_UNROLL
    for (int j = 0; j < System::event_count; ++j) {
      idle = idle || (jump.fired[j] && !watch[j].armed);
      // An orbit that stays on the surface is on the side towards which it moves. If it has come to rest
      // there, or its bounces have become too small to see, it keeps its side, so that it cannot sink
      // through.
      const Mask on_surface =
          value[j] == Real(0) || (jump.crossed[j] && abs(value[j]) <= abs(value_before_[j]));
      const Real heading =
          select(jump.crossed[j] && !jump.fired[j], -watch[j].side, sign(rate[j]) * step.course.heading);
      const Mask rests = heading == Real(0) || (jump.fired[j] && bounced[j] && !watch[j].armed);
      const Real side = select(on_surface, select(rests, watch[j].side, heading), sign(value[j]));
      bounced[j] = (bounced[j] && !jump.crossed[j]) || (jump.fired[j] && on_surface && side == watch[j].side);
      watch[j].side =
          select(jump.lanes && !jump.deferred[j] && (jump.crossed[j] || value[j] != value_before_[j]), side,
                 watch[j].side);
      watch[j].armed = watch[j].armed && !jump.crossed[j];
    }
    chatter = select(jump.lanes, select(idle, chatter + Real(1), Real(0)), chatter);
    last_jump = select(jump.lanes, elapsed, last_jump);
    return jump.lanes && chatter > Real(32 + guards);
  }

 private:
  // Most steps plainly keep clear of a tame guard's zero. Gives the lanes in which each guard must be
  // searched.
  DYN_INLINE void pass_tame_guards(const Step& step, const Real* noise, const Mask& lanes, Mask* unclear) {
    Real bounds[guards][4];
    step.bound(DYN_FUNCTION(System::guards), DYN_FUNCTION(System::guard_rates), bounds);
    DYN_UNROLL
    for (int j = 0; j < guards; ++j) {
      unclear[j] = lanes;
      if (System::guard_is_tame(j) == 0) continue;
      unclear[j] = lanes && !watch[j].passes(bounds[j], noise[j], abs(step.h), lanes);
    }
  }

  // Neighbouring orbits meet different surfaces at different times, so each needs its own saltation matrix,
  // even where this orbit meets them at once. Guards that delay a generic neighbour alike are one surface.
  static DYN_INLINE void defer_other_surfaces(Jump<System>& jump) {
    constexpr int candidates = System::event_count + System::mode_count;
    fill(jump.deferred, no_lanes());
    if constexpr (candidates > 1) {
      Real shift[dimension + 1], offset[guards], approach[guards];
      DYN_UNROLL
      for (int i = 0; i <= dimension; ++i) shift[i] = Real(i < dimension ? generic_component(0, i) : 0);
      System::guard_rates(jump.context.constant, jump.before, jump.along(shift), offset);
      System::guard_rates(jump.context.constant, jump.before, jump.along(jump.slope_before), approach);
      Mask any_before = no_lanes();
      Real first = Real(0);
      DYN_UNROLL
      for (int j = 0; j < candidates; ++j) {
        const Real delay = offset[j] / approach[j];
        jump.deferred[j] = jump.crossed[j] && any_before &&
                           abs(delay - first) > Real(1024 * epsilon) * (abs(delay) + abs(first));
        first = select(jump.crossed[j] && !any_before, delay, first);
        any_before = any_before || jump.crossed[j];
        jump.crossed[j] = jump.crossed[j] && !jump.deferred[j];
      }
    }
  }

  Real value_before_[guards];
  Real next_mode_[larger<int>(System::mode_count, 1)];
};

}  // namespace dyn
