// Takes tangent vectors through a flow's step by the variational equations, with the step's own method.
#pragma once

#include "kernels/flow/step.hpp"

namespace dyn {

// With `WithVolume`, the integral of the Jacobian's trace comes along as one more component. `Settings` has
// the generated `tangent` and `volume_change`, and for implicit methods their derivatives.
template <class Settings, int Count, bool WithVolume>
struct Variational {
  using System = typename Settings::System;
  using Method = typename System::Method;
  static constexpr int dimension = System::dimension;
  static constexpr int size = Count * dimension + (WithVolume ? 1 : 0);
  using Vector = Real[dimension];

  typename Method::template TrialOf<size> trial;

  // The trial lasts only for one step, so copies leave it out.
  Variational() = default;
  DYN_INLINE Variational(const Variational&) {}
  DYN_INLINE Variational& operator=(const Variational&) { return *this; }  // NOLINT(cert-oop54-cpp)

  // While cruising, the vectors ride along with the state: this is called for each stage as it comes. The
  // integral goes on from `volume`.
  DYN_INLINE void ride(const FlowStep<System>& step, int s, const Vector* vectors, const Real& volume,
                       Real* state_slope) {
    if (s == 0) start_from(vectors, volume);
    if (s > 0) stages_.point(s, trial.start, step, trial.end);
    if constexpr (System::has_joint_rates) {
      if (state_slope != nullptr) {
        Real in_turn[1][2 * dimension];
        System::template joint_rates<1>(step.context.constant, step.stage[s].x, step.moment_of_stage(s),
                                        as_vectors(trial.end), in_turn);
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) {
          state_slope[i] = in_turn[0][2 * i];
          stages_.slope[s][i] = in_turn[0][2 * i + 1];
        }
        return;
      }
    }
    if (s + 1 < Method::stages) find_slope(step, s, s == 0 ? trial.start : trial.end, stages_.slope[s]);
  }

  // After the last of them; as advance().
  DYN_INLINE Real glide(const FlowStep<System>&, Vector* vectors, const Real&) const {
    return advance(Real(1), vectors);
  }

  // After the state's step. Returns the error over its tolerance. Each vector is held to `rtol` of its own
  // length, however short, because only its growth counts.
  DYN_INLINE Real attempt(const FlowStep<System>& step, const Vector* vectors, const Real& volume = Real(0)) {
    start_from(vectors, volume);
    Real first_slope[size];
    if constexpr (Method::is_series) {
      Method::template expand_tangents<Settings, Count, WithVolume>(step, trial);
      DYN_UNROLL
      for (int i = 0; i < size; ++i) first_slope[i] = trial.coefficient[i][1];
    } else {
      take_stages(step, first_slope);
    }

    Real worst = Real(0);
    if constexpr (System::adaptive) {
      DYN_UNROLL
      for (int k = 0; k < Count; ++k)
        worst = max(max_norm(as_vectors(trial.error)[k]) / max_norm(vectors[k]), worst);
      if constexpr (WithVolume)
        worst = max(abs(trial.error[size - 1]) / (Real(1) + abs(trial.change[size - 1])), worst);
      // Where the Jacobian is not finite, no step would help: the exponents fail, and the orbit goes on.
      worst = select(is_finite(dot(first_slope, first_slope)) && is_finite(worst),
                     worst * Real(System::per_rtol()), Real(0));
    }
    return worst;
  }

  // Moves the vectors to `cut`, and returns the logarithm of a volume's growth up to there.
  DYN_INLINE Real advance(const Real& cut, Vector* vectors) const {
    Real y[size];
    System::guard_count > 0 ? trial.at(cut, y) : copy(trial.end, y);
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) copy(as_vectors(y)[k], vectors[k]);
    return y[size - 1];
  }

 private:
  Either<System::steady, Stages<Method, size>, Absent> stages_;

  DYN_INLINE void start_from(const Vector* vectors, const Real& volume) {
    DYN_UNROLL
    for (int k = 0; k < Count; ++k) copy(vectors[k], as_vectors(trial.start)[k]);
    if constexpr (WithVolume) trial.start[size - 1] = volume;
  }

  DYN_INLINE void take_stages(const FlowStep<System>& step, Real (&first_slope)[size]) {
    const Real* constant = step.context.constant;
    Real y[size];
    copy(trial.start, y);
    const auto slope = [&](int s, Real* at, Real* out) { find_slope(step, s, at, out); };
    // The enlarged system's Jacobian is block triangular, with the state's own on the diagonal.
    const auto solve = [&](int s, auto* b) {
      if constexpr (Method::implicit) {
        const Moment moment = step.moment_of_stage(0, step.increment[s]);
        Real coupling[size];
        if constexpr (Count > 0)
          Settings::template tangent_rate<Count>(constant, step.stage[0].x, moment, as_vectors(y),
                                                 as_vectors(coupling));
        if constexpr (WithVolume)
          Settings::volume_change_rate(constant, step.stage[0].x, moment, coupling + size - 1);
        DYN_UNROLL
        for (int i = 0; i < size; ++i) b[i] = b[i] + coupling[i];
        DYN_UNROLL
        for (int k = 0; k < Count; ++k) step.factors.solve(b + k * dimension);
        if constexpr (WithVolume) b[size - 1] = b[size - 1] * step.h * Real(Method::gamma);
      }
    };
    slope(0, y, first_slope);
    Method::integrate(y, first_slope, step, trial, slope, solve);
  }

  static DYN_INLINE void find_slope(const FlowStep<System>& step, int s, Real* at, Real* out) {
    const Real* constant = step.context.constant;
    const Moment moment = step.moment_of_stage(s);
    if constexpr (Count > 0)
      Settings::template tangent<Count>(constant, step.stage[s].x, moment, as_vectors(at), as_vectors(out));
    if constexpr (WithVolume) Settings::volume_change(constant, step.stage[s].x, moment, out + size - 1);
  }

  static DYN_INLINE Vector* as_vectors(Real* values) { return reinterpret_cast<Vector*>(values); }
};

// The same for more vectors than the registers hold. Each takes its whole step before the next begins.
template <class Settings, int Count, bool WithVolume>
struct OneByOne {
  using System = typename Settings::System;
  using Vector = Real[System::dimension];
  static constexpr bool cuts = System::guard_count > 0;

  OneByOne() = default;
  DYN_INLINE OneByOne(const OneByOne&) {}
  DYN_INLINE OneByOne& operator=(const OneByOne&) { return *this; }  // NOLINT(cert-oop54-cpp,bugprone-*)

  DYN_INLINE void ride(const FlowStep<System>&, int, const Vector*, const Real&, Real*) {}

  DYN_INLINE Real glide(const FlowStep<System>& step, Vector* vectors, const Real& volume) {
    DYN_ROLLED
    for (int k = 0; k < Count; ++k) {
      Variational<Settings, 1, false> one;
      one.attempt(step, vectors + k);
      one.advance(Real(1), vectors + k);
    }
    if constexpr (!WithVolume) return volume;
    Variational<Settings, 0, true> alone;
    alone.attempt(step, vectors, volume);
    return alone.advance(Real(1), vectors);
  }

  DYN_INLINE Real attempt(const FlowStep<System>& step, const Vector* vectors, const Real& volume) {
    Real worst = Real(0);
    if constexpr (WithVolume) worst = volume_.attempt(step, vectors, volume);
    DYN_ROLLED
    for (int k = 0; k < Count; ++k) {
      Variational<Settings, 1, false> one;
      worst = max(one.attempt(step, vectors + k), worst);
      if constexpr (cuts) {
        kept_[k] = one.trial;
      } else {
        copy(one.trial.end, kept_[k]);
      }
    }
    return worst;
  }

  DYN_INLINE Real advance(const Real& cut, Vector* vectors) const {
    DYN_ROLLED
    for (int k = 0; k < Count; ++k) {
      if constexpr (cuts) {
        kept_[k].at(cut, vectors[k]);
      } else {
        copy(kept_[k], vectors[k]);
      }
    }
    return WithVolume ? volume_.advance(cut, vectors) : Real(0);
  }

 private:
  Variational<Settings, 0, true> volume_;
  Either<cuts, Dense<System::dimension, System::Method::degree>, Vector> kept_[Count];
};

#ifdef DYN_MANY_VECTORS
template <class Settings, int Count, bool WithVolume>
using VariationalOf = Either<(Count > 1 && !Settings::System::Method::is_series),
                             OneByOne<Settings, Count, WithVolume>, Variational<Settings, Count, WithVolume>>;
#else
template <class Settings, int Count, bool WithVolume>
using VariationalOf = Variational<Settings, Count, WithVolume>;
#endif

}  // namespace dyn
