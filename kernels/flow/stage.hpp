// A point at which a step takes the slope, with the costly terms that would otherwise be computed there more
// than once. Terms of time alone, such as a force or a function of delayed values, are the same for all
// stages at one time. Others, such as an exponential, occur both in the equations and in their derivatives.
// Generated functions find both kinds in the Moment's `shared`.
#pragma once

#include "kernels/orbit/context.hpp"

namespace dyn {

struct StageKeys {
  DYN_KEY(Size, time_term_count);
  DYN_KEY(Size, state_term_count);
  DYN_KEY(Terms, time_terms);
  DYN_KEY(Terms, state_terms);  // from the terms of time
  DYN_KEY(Terms, rates);        // what `step` gives, from both
  // A system that barely fits in the registers with its one tangent vector takes both slopes in one function,
  // which gives each variable's rate and then that of its component of the vector.
  DYN_KEY(Flag, has_joint_rates);
  DYN_KEY(JointTerms, joint_rates);
};

template <class System>
struct Stage {
  static constexpr int time_terms = System::time_term_count;

  Real x[System::dimension];
  Real shared[larger<int>(time_terms + System::state_term_count, 1)];
  typename System::History::Recalled past;  // It must be looked up before move_to().

  // `simultaneous` may be a stage at the same time.
  DYN_INLINE void move_to(const Real* constant, const Real (&state)[System::dimension], const Moment& at,
                          const Stage* simultaneous = nullptr) {
    copy(state, x);
    if constexpr (time_terms > 0) {
      if (simultaneous == nullptr) System::time_terms(constant, x, with_terms(at), shared);
      DYN_UNROLL
      for (int k = 0; k < time_terms && simultaneous != nullptr; ++k) shared[k] = simultaneous->shared[k];
    }
    if constexpr (System::state_term_count > 0)
      System::state_terms(constant, x, with_terms(at), shared + time_terms);
  }

  DYN_INLINE Moment with_terms(Moment at) const {
    at.shared = shared;
    if constexpr (System::has_history) at.delayed = past.value;
    return at;
  }

  DYN_INLINE void rates(const Real* constant, const Moment& at, Real* out) const {
    if constexpr (time_terms + System::state_term_count > 0) {
      System::rates(constant, x, with_terms(at), out);
    } else {
      System::step(constant, x, with_terms(at), out);
    }
  }
};

}  // namespace dyn
