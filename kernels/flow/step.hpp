// One trial step of a flow. It keeps its stages, so that tangent vectors can take the very same step.
#pragma once

#include "kernels/flow/course.hpp"
#include "kernels/flow/logarithms.hpp"
#include "kernels/flow/rosenbrock.hpp"
#include "kernels/flow/runge_kutta.hpp"
#include "kernels/flow/stage.hpp"
#include "kernels/flow/tolerance.hpp"

namespace dyn {

struct StepKeys {
  DYN_KEY(Flag, adaptive);
  DYN_KEY(Flag, forward);  // time is known to run forward
  // If all orbits go forward by one `dt`: that step, and the shares of it that RK4 takes. A GPU multiplies
  // faster by an argument than by a register.
  DYN_KEY(Flag, has_usual_step);
  DYN_KEY(Rounded, usual_whole);
  DYN_KEY(Rounded, usual_half);
  DYN_KEY(Rounded, usual_sixth);
  // For implicit methods.
  DYN_KEY(Terms, jacobian);
  DYN_KEY(Terms, time_derivative);  // of the rates
};

template <class SystemType>
struct FlowStep {
  using System = SystemType;
  using Method = typename System::Method;
  static constexpr int dimension = System::dimension;
  static constexpr int implicit_size = Method::implicit ? dimension : 1;
  static constexpr bool has_own_slopes = Method::implicit || Method::is_straight;  // its interpolant
  using State = Real[dimension];

  const Context<System>& context;
  const Course& course;
  const Real* mode;  // the side of each switch, which is held for the whole step
  Wide from, to;
  Real h;                   // negative backward
  bool is_usual = false;    // h is System::usual_whole()
  bool tidies = true;       // a steady flow's analyses may put work off until a step that does
  Mask live = all_lanes();  // in a cruise, the lanes that hold an orbit
  // With delays: the lanes in which it is a whole fixed step, and in a cruise the part of the history in use.
  Mask is_whole = no_lanes();
  const typename System::History::Window* window = nullptr;

  typename Method::template TrialOf<dimension> trial;
  Stage<System> stage[Method::stages];
  Factorisation<implicit_size> factors;
  Real increment[Method::stages][implicit_size + 1];  // of the state and of time

  // A whole fixed step has the `size` dt, which rounding alone sets apart from end - begin.
  DYN_INLINE FlowStep(const Context<System>& here, const Course& times, const Real* modes, const Wide& begin,
                      const Wide& end, const Real& size)
      : context(here),
        course(times),
        mode(modes),
        from(begin),
        to(end),
        h(System::forward ? size : size * times.heading) {}

  DYN_INLINE Real share(double factor) const {
    if (factor == 1) return is_usual ? Real(System::usual_whole()) : h;
    if (is_usual && factor == 0.5) return System::usual_half();
    if (is_usual && factor == 1.0 / 6) return System::usual_sixth();
    return h * Real(factor);
  }

  DYN_INLINE Wide elapsed(const Real& theta) const {
    return select(theta == Real(1), to, fma(widen(theta), to - from, from));
  }
  DYN_INLINE Real theta_of(const Wide& time) const {
    return lesser(greater(narrow((time - from) / (to - from)), Real(0)), Real(1));
  }

  DYN_INLINE Moment moment(const Real& theta, const Real* direction = nullptr) const {
    return context.at_time(course.time(elapsed(theta)), mode, direction);
  }

  DYN_INLINE Sample<System> sample(const Real& theta) const {
    State x;
    trial.at(theta, x);
    return Sample<System>(context, x, moment(theta));
  }

  // The interpolant's slope at its start or end, in units that rate_unit() turns into a change for each step.
  // Most have the flow's own slopes there, which cost nothing.
  DYN_INLINE Real end_rate(int i, bool last) const {
    if constexpr (Method::is_straight) {
      return trial.change[i];
    } else if constexpr (Method::implicit) {
      return last ? trial.change[i] - trial.bend[0][i] - trial.bend[1][i]
                  : trial.change[i] + trial.bend[0][i];
    } else {
      return last ? trial.end_slope[i] : first_slope_[i];
    }
  }
  DYN_INLINE Real rate_unit() const { return has_own_slopes ? Real(1) : h; }

  // Calls rates(constants, state, moment, out) with that slope as the moment's direction.
  template <class F>
  DYN_INLINE void rates_at_end(bool last, F&& rates, Real* out) const {
    Real direction[dimension + 1];
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) direction[i] = end_rate(i, last);
    direction[dimension] = has_own_slopes ? h : Real(1);
    rates(context.constant, last ? trial.end : trial.start, moment_at_end(last, direction), out);
  }

  // For each of some terms, the Bernstein coefficients of the cubic with its values and rates at both ends.
  // The cubic lies within their range.
  template <int Count, class Values, class Rates>
  DYN_INLINE void bound(Values&& values, Rates&& rates, Real (&bounds)[Count][4]) const {
    Real value[2][Count], rate[2][Count];
    values(context.constant, trial.start, moment_at_end(false), value[0]);
    values(context.constant, trial.end, moment_at_end(true), value[1]);
    rates_at_end(false, rates, rate[0]);
    rates_at_end(true, rates, rate[1]);
    const Real third = rate_unit() * Real(1.0 / 3);
    DYN_UNROLL
    for (int j = 0; j < Count; ++j) {
      bounds[j][0] = value[0][j];
      bounds[j][1] = fma(third, rate[0][j], value[0][j]);
      bounds[j][2] = fma(-third, rate[1][j], value[1][j]);
      bounds[j][3] = value[1][j];
    }
  }

  DYN_INLINE Moment moment_at_end(bool last, const Real* direction = nullptr) const {
    Moment at = context.at_time(course.time(last ? to : from), mode, direction);
    if constexpr (System::has_history) at.delayed = stage[last ? Method::stages - 1 : 0].past.value;
    return at;
  }

  DYN_INLINE Moment moment_of_stage(int s, const Real* direction = nullptr) const {
    const double node = Method::node(s);
    return stage[s].with_terms(node == 0 || node == 1 ? moment_at_end(node == 1, direction)
                                                      : moment(Real(node), direction));
  }

  DYN_INLINE void move_stage(int s, const State& y) {
    const bool simultaneous = s > 0 && Method::node(s) == Method::node(s - 1);
    if constexpr (System::has_history) context.history->look_up(*this, s, y, simultaneous);
    // Outside a cruise a lag may be shorter than the step, and its value then depends on the stage's state.
    const bool shares = simultaneous && (!System::has_history || window != nullptr);
    stage[s].move_to(context.constant, y, moment_of_stage(s), shares ? stage + s - 1 : nullptr);
  }

  DYN_INLINE void take(const State& x, const State& slope) {
    move_stage(0, x);
    take_from_first_stage(slope, [](int, Real*) { return false; });
  }

  // An adaptive step. Returns its error over the tolerance, roughly; that is not finite where the step is
  // not.
  DYN_INLINE Real take(const State& x, const State& slope, const Tolerance<System>& rule) {
    if constexpr (Method::is_series) {
      copy(x, trial.start);
      copy(slope, first_slope_);
      set_tolerance(rule, false);
      Method::expand(*this);
      System::step(context.constant, trial.end, moment_at_end(true), trial.end_slope);
      Method::check(*this);
      // The next step finds its own size, and only needs room for that.
      const Real worst = error();
      return select(worst <= Real(1), Real(0), worst);
    } else {
      take(x, slope);
      set_tolerance(rule, true);
      if constexpr (System::has_history) System::History::add_error_of_overlap(*this);
      return error();
    }
  }

  // To about this share of it. Returns the exact one.
  DYN_INLINE Real shorten(const Real& share) {
    to = elapsed(share);
    const Real before = abs(h);
    h = narrow(to - from) * course.heading;
    return select(before > Real(0), abs(h) / before, Real(1));
  }

  // With a history, GCC must be told to inline it. Any other step is left to its judgement, which compiles
  // faster.
  template <class Ride>
  DYN_INLINE auto find_slope(Ride& ride) {
    const auto find = [this, &ride](int s, const State& y, Real* out) DYN_INLINED {
      move_stage(s, y);
      if (!ride(s, out)) stage[s].rates(context.constant, moment_of_stage(s), out);
    };
    if constexpr (System::has_history) {
      return find;
    } else {
      return [find](int s, const State& y, Real* out) { find(s, y, out); };
    }
  }

  // Calls ride(s, out) as soon as stage s is there. That returns whether it has put the slope there.
  template <class Ride>
  DYN_INLINE void take_from_first_stage(const State& slope, Ride&& ride) {
    const State& x = stage[0].x;
    ride(0, nullptr);
    copy(slope, first_slope_);
    // The last step ended with another noise.
    if constexpr (System::noises > 0) stage[0].rates(context.constant, moment_of_stage(0), first_slope_);
    Real time_derivative[implicit_size];
    if constexpr (Method::implicit) {
      System::jacobian(context.constant, x, moment(Real(0)), &factors.matrix[0][0]);
      System::time_derivative(context.constant, x, moment(Real(0)), time_derivative);
      const Real diagonal = Real(1 / Method::gamma) / h;
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        DYN_UNROLL
        for (int j = 0; j < dimension; ++j)
          factors.matrix[i][j] = i == j ? diagonal - factors.matrix[i][j] : -factors.matrix[i][j];
      }
      factors.factorise();
    }
    Method::integrate(x, first_slope_, *this, trial, find_slope(ride), [&](int s, auto* b) {
      if constexpr (Method::implicit) {
        increment[s][dimension] = h * Real(Method::time_increment(s));
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) b[i] = fma(increment[s][dimension], time_derivative[i], b[i]);
        factors.solve(b);
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) increment[s][i] = b[i];
      }
    });
  }

  // The error allowed in variable i, if it has this size.
  DYN_INLINE Real tolerance(int i, const Real& size) const {
    return fma(Real(System::rtol()), size,
               Tolerance<System>::has_atol(i) ? Tolerance<System>::atol(i) : floors_[i]);
  }

  // A fixed step into a blow-up has an interpolant that swings far beyond both its ends. Only the ends
  // then tell whether a surface was passed.
  DYN_INLINE Mask unresolved() const {
    if constexpr (System::adaptive || Method::is_straight) {
      return no_lanes();
    } else {
      return max_norm(trial.bend[1]) > Real(2) * greater(max_norm(trial.change), max_norm(trial.start));
    }
  }

  // How far the integrator's error, or rounding, can move each variable, and then time. Wiggles within
  // this are not the flow's own.
  DYN_INLINE void noise(Real (&out)[dimension + 1]) const {
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      const Real size = abs(trial.start[i]);
      out[i] = System::adaptive ? Real(16) * tolerance(i, size) : Real(64 * epsilon) * size;
    }
    out[dimension] = narrow(Wide(0x1p-50) * abs(moment(Real(1)).time));
  }

 private:
  Real floors_[dimension];
  State first_slope_;

  DYN_INLINE void set_tolerance(const Tolerance<System>& rule, bool at_end) {
    if constexpr (System::atol_follows_orbit)
      rule.find_floors(context.constant, at_end ? trial.end : trial.start, moment_at_end(at_end), h,
                       narrow(to), floors_);
  }

  DYN_INLINE Real error() const {
    Int worst = Int(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      const Real size = from_upper_word(greater(upper_word(trial.start[i]), upper_word(trial.end[i])));
      worst = greater(upper_word(trial.error[i] * rough_reciprocal(tolerance(i, size))), worst);
    }
    return from_upper_word(worst);
  }
};

}  // namespace dyn
