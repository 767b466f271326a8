// One trial step of a flow. It keeps its stages, so that tangent vectors can take the very same step.
#pragma once

#include "kernels/flow/rosenbrock.hpp"
#include "kernels/flow/runge_kutta.hpp"
#include "kernels/flow/tolerance.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

struct StepKeys {
  DYN_KEY(Flag, adaptive);
  DYN_KEY(Flag, forward);  // time is known to run forward
  // If all orbits go forward by one `dt`: that step, and the shares of it that RK4 takes. A GPU multiplies
  // faster by an argument than by a register.
  DYN_KEY(Flag, has_usual_step);
  DYN_KEY(Rounded, usual_step);  // to compare with, which keeps it in a register
  DYN_KEY(Rounded, usual_whole);
  DYN_KEY(Rounded, usual_half);
  DYN_KEY(Rounded, usual_sixth);
  // For implicit methods.
  DYN_KEY(Terms, jacobian);
  DYN_KEY(Terms, time_derivative);  // of the rates
};

// Times that rounding alone sets apart count as the same: the 500th of periods T ends an orbit of 500 T.
constexpr double time_slack = 1 + 0x1p-48;

// An orbit's times. Kernels count the time that has elapsed, which grows whichever way `t` runs.
struct Course {
  Wide start, length;
  Wide transient;
  Wide dt;        // the fixed step, or the longest adaptive one
  Wide interval;  // between samples, or stroboscopic points
  Real heading;   // 1 forward, -1 backward

  DYN_INLINE Wide time(const Wide& elapsed) const { return fma(widen(heading), elapsed, start); }
  DYN_INLINE Wide intervals_in(const Wide& elapsed) const {
    return floor(elapsed * Wide(time_slack) / interval);
  }
};

template <class SystemType>
struct FlowStep {
  using System = SystemType;
  using Method = typename System::Method;
  static constexpr int dimension = System::dimension;
  static constexpr int implicit_size = Method::implicit ? dimension : 1;
  using State = Real[dimension];

  const Context<System>& context;
  const Course& course;
  const Real* mode;  // the side of each switch, which is held for the whole step
  Wide from, to;
  Real h;                 // negative backward
  bool is_usual = false;  // h is System::usual_step()
  bool tidies = true;     // a steady flow's analyses may put work off until a step that does

  Trial<dimension, Method::degree> trial;
  State stage[Method::stages];
  Factorisation<implicit_size> factors;
  Real increment[Method::stages][implicit_size + 1];  // of the state and of time

  DYN_INLINE FlowStep(const Context<System>& here, const Course& times, const Real* modes, const Wide& begin,
                      const Wide& end)
      : context(here),
        course(times),
        mode(modes),
        from(begin),
        to(end),
        h(System::forward ? narrow(end - begin) : narrow(end - begin) * times.heading) {}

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
    return {course.time(elapsed(theta)), 0, context.point, mode, direction};
  }

  DYN_INLINE Sample<System> sample(const Real& theta) const {
    State x;
    trial.at(theta, x);
    return Sample<System>(context, x, moment(theta));
  }

  DYN_INLINE void take(const State& x, const State& slope) {
    copy(x, stage[0]);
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
    Method::integrate(
        x, slope, *this, trial,
        [&](int s, const State& y, Real* out) {
          copy(y, stage[s]);
          System::step(context.constant, y, moment(Real(Method::node(s))), out);
        },
        [&](int s, auto* b) {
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

  // After take(), if steps are adaptive.
  DYN_INLINE void set_tolerance(const Tolerance<System>& rule) {
    if constexpr (System::atol_follows_orbit)
      rule.find_floors(context.constant, stage[Method::stages - 1], moment(Real(1)), h, narrow(to), floors_);
  }

  // The error allowed in variable i, if it has this size.
  DYN_INLINE Real tolerance(int i, const Real& size) const {
    return fma(Real(System::rtol()), size,
               Tolerance<System>::has_atol(i) ? Tolerance<System>::atol(i) : floors_[i]);
  }

  // The largest error over its tolerance; infinite where the step is not finite.
  DYN_INLINE Real error() const {
    Real worst = Real(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      const Real size = greater(abs(trial.start[i]), abs(stage[Method::stages - 1][i]));
      worst = max(abs(trial.error[i]) / tolerance(i, size), worst);
    }
    return worst;
  }

  // A fixed step into a blow-up has an interpolant that swings far beyond both its ends. Only the ends
  // then tell whether a surface was passed.
  DYN_INLINE Mask unresolved() const {
    if constexpr (System::adaptive) return no_lanes();
    return max_norm(trial.bend[1]) > Real(2) * greater(max_norm(trial.change), max_norm(trial.start));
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
};

}  // namespace dyn
