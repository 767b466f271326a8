// Symplectic methods of order 4. With fixed steps they follow a Hamiltonian system that is close to the given
// one exactly, so the error of the energy stays bounded.
#pragma once

#include "kernels/flow/runge_kutta.hpp"
#include "kernels/keys.hpp"

namespace dyn {

struct SymplecticKeys {
  DYN_KEY(Sizes, is_momentum);
  DYN_KEY(RoundedList, usual_stages);  // the lengths of stages 1 to 7 in the usual step
};

// The length of a stage, as a share of the step. Stages 8 to 13 repeat the first six backward.
DYN_INLINE constexpr double splitting_factor(int s) {
  constexpr double kick[] = {0.0792036964311957, 0.353172906049774, -0.0420650803577195};
  constexpr double drift[] = {0.209515106613362, -0.143851773179818};
  constexpr double half[] = {kick[0],
                             drift[0],
                             kick[1],
                             drift[1],
                             kick[2],
                             0.5 - drift[0] - drift[1],
                             1 - 2 * (kick[0] + kick[1] + kick[2])};
  return half[s <= 7 ? s - 1 : 13 - s];
}

// Where the momenta's rates need only the positions and the time, and the positions' only the momenta, either
// kind can be moved exactly while the other stands still. The stages do so in turn, with the lengths of S.
// Blanes and P. C. Moan's method S6, J. Comput. Appl. Math. 142 (2002) 313. Compilers drop the rates that a
// stage does not use.
template <class System>
struct SplittingTableau : PlainTableau {
  static constexpr int stages = 14;
  static constexpr int error_order = 4;
  static constexpr bool splits = true;

  // Tangent vectors lie one after the other, so `i` may be past the state's size.
  static constexpr bool moves(int s, int i) { return System::is_momentum(i % System::dimension) == s % 2; }
  static constexpr double factor(int s) { return splitting_factor(s); }
  template <class Step>
  static DYN_INLINE Real length(int s, const Step& step) {
    return step.is_usual ? Real(System::usual_stages((s <= 7 ? s : 14 - s) - 1)) : step.share(factor(s));
  }
  // Time moves with the positions.
  static constexpr double node(int s) {
    constexpr double half[] = {0, factor(2), factor(2) + factor(4), 0.5};
    return s < 0 ? 0 : s <= 7 ? half[s / 2] : 1 - half[6 - s / 2];
  }
};

template <class System>
using Splitting = RungeKutta<SplittingTableau<System>>;

// Gauss's method with two stages, which is symplectic for any Hamiltonian. Its stages depend on each other,
// and are iterated until rounding is all that changes them.
struct Gauss : PlainTableau {
  static constexpr bool implicit = false;  // It solves no linear systems.
  static constexpr bool is_series = false;
  static constexpr int stages = 4;  // with the step's start and its end
  static constexpr int error_order = 4;
  template <int N>
  using TrialOf = Trial<N, degree>;

  static constexpr double node(int s) { return s <= 0 ? 0 : s == 3 ? 1 : 0.5 + (s == 1 ? -spread : spread); }

  template <int N, class Step, class Slope, class Solve>
  static DYN_INLINE void integrate(const Real (&y)[N], const Real (&first_slope)[N], const Step& step,
                                   Trial<N, degree>& trial, Slope&& slope, Solve&&) {
    copy(y, trial.start);
    Real offset[2][N], rate[2][N];
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      offset[0][i] = step.h * Real(node(1)) * first_slope[i];
      offset[1][i] = step.h * Real(node(2)) * first_slope[i];
    }
    // A lane that has converged keeps its offsets, and so finds the same rates in the further rounds.
    Mask open = all_lanes();
    Mask improved = all_lanes();
    Real least = Real(infinity());
    DYN_ROLLED
    for (int round = 0; round < most_rounds && any(open); ++round) {
      DYN_UNROLL_STAGES
      for (int s = 0; s < 2; ++s) {
        DYN_UNROLL
        for (int i = 0; i < N; ++i) trial.end[i] = y[i] + offset[s][i];
        slope(s + 1, trial.end, rate[s]);
      }
      Real next[2][N];
      Real correction = Real(0);
      DYN_UNROLL
      for (int i = 0; i < N; ++i) {
        next[0][i] = step.h * fma(Real(0.25 - spread), rate[1][i], Real(0.25) * rate[0][i]);
        next[1][i] = step.h * fma(Real(0.25 + spread), rate[0][i], Real(0.25) * rate[1][i]);
        correction = greater(abs(next[0][i] - offset[0][i]) + abs(next[1][i] - offset[1][i]), correction);
      }
      // Positions and momenta can take turns at improving.
      const Mask improves = correction < least;
      least = select(both(open, improves), correction, least);
      open = open && correction > Real(0) && (improves || improved);
      improved = improves;
      copy_where(open, next[0], offset[0]);
      copy_where(open, next[1], offset[1]);
    }
    // A step that is too long to converge ends the orbit.
    const Mask failed = open || least > Real(0x1p12 * epsilon) * (max_norm(y) + max_norm(offset[1]));
    DYN_UNROLL
    for (int i = 0; i < N; ++i) {
      trial.change[i] = select(failed, Real(not_a_number()), step.h * Real(0.5) * (rate[0][i] + rate[1][i]));
      trial.end[i] = y[i] + trial.change[i];
    }
    slope(3, trial.end, trial.end_slope);
    DYN_UNROLL
    for (int i = 0; i < N; ++i) trial.bend_to_slopes(i, step.h, first_slope[i]);
  }

 private:
  static constexpr double spread = 0.28867513459481287;  // sqrt(3) / 6
  static constexpr int most_rounds = 100;
};

}  // namespace dyn
