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

  Trial<size, Method::degree> trial;

  // The trial lasts only for one step, so copies leave it out.
  Variational() = default;
  DYN_INLINE Variational(const Variational&) {}
  DYN_INLINE Variational& operator=(const Variational&) { return *this; }  // NOLINT(cert-oop54-cpp)

  // Returns the error over its tolerance. Each vector is held to `rtol` of its own length, however short,
  // because only its growth counts. The integral goes on from `volume`.
  DYN_INLINE Real attempt(const FlowStep<System>& step, const Vector* vectors, const Real& volume = Real(0)) {
    const Real* constant = step.context.constant;
    Real y[size], first_slope[size];
    DYN_UNROLL
    for (int k = 0; k < Count; ++k) copy(vectors[k], as_vectors(y)[k]);
    if constexpr (WithVolume) y[size - 1] = volume;

    const auto slope = [&](int s, Real* at, Real* out) {
      const Moment moment = step.moment(Real(Method::node(s)));
      if constexpr (Count > 0)
        Settings::template tangent<Count>(constant, step.stage[s], moment, as_vectors(at), as_vectors(out));
      if constexpr (WithVolume) Settings::volume_change(constant, step.stage[s], moment, out + size - 1);
    };
    // The enlarged system's Jacobian is block triangular, with the state's own on the diagonal.
    const auto solve = [&](int s, auto* b) {
      if constexpr (Method::implicit) {
        const Moment moment = step.moment(Real(0), step.increment[s]);
        Real coupling[size];
        if constexpr (Count > 0)
          Settings::template tangent_rate<Count>(constant, step.stage[0], moment, as_vectors(y),
                                                 as_vectors(coupling));
        if constexpr (WithVolume)
          Settings::volume_change_rate(constant, step.stage[0], moment, coupling + size - 1);
        DYN_UNROLL
        for (int i = 0; i < size; ++i) b[i] = b[i] + coupling[i];
        DYN_UNROLL
        for (int k = 0; k < Count; ++k) step.factors.solve(b + k * dimension);
        if constexpr (WithVolume) b[size - 1] = b[size - 1] * step.h * Real(Method::gamma);
      }
    };
    slope(0, y, first_slope);
    Method::integrate(y, first_slope, step, trial, slope, solve);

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
    if constexpr (System::steady) {
      copy(trial.fused_end, y);
    } else {
      System::guard_count > 0 ? trial.at(cut, y) : trial.at_end(y);
    }
    DYN_UNROLL
    for (int k = 0; k < Count; ++k) copy(as_vectors(y)[k], vectors[k]);
    return y[size - 1];
  }

 private:
  static DYN_INLINE Vector* as_vectors(Real* values) { return reinterpret_cast<Vector*>(values); }
};

}  // namespace dyn
