// The error that an adaptive step may make in a variable x is rtol |x| plus a floor. The floor is `atol`
// where that is a positive number. Otherwise it follows the orbit, so that steps do not depend on the
// variables' units:
//
// - It is a hundredth of rtol times what the terms of x's rate could add to x in this step, if none
//   cancelled. Errors in the other variables bring that much error into x anyway. A velocity that comes to
//   rest between two balanced forces thus keeps a floor. A population does not, as all terms of its rate
//   shrink along with it, and so it keeps its relative accuracy however far it falls.
// - It is at most that share of the largest size that x has had. With `atol: 0`, this part is left out.
// - It is just that share for a variable that only fades between refills (see src/model/small_values.hpp),
//   and where steps have become too short for time to resolve much more, as when x' = -sqrt(x) runs out in
//   finite time.
// - The rounding error of the rate is added, since no step is short enough to beat it.
#pragma once

#include "kernels/keys.hpp"
#include "kernels/lanes.hpp"

namespace dyn {

enum AtolKind { atol_auto, atol_zero, atol_given };

struct ToleranceKeys {
  DYN_KEY(Rounded, rtol);
  DYN_KEY(Rounded, per_rtol);     // 1 / rtol
  DYN_KEY(Rounded, floor_share);  // rtol / 100
  DYN_KEY(Flag, one_atol);        // the next two lists have one entry for all variables
  DYN_KEY(Sizes, atol_kind);
  DYN_KEY(RoundedList, atol);
  DYN_KEY(Flag, atol_follows_orbit);  // some variable's atol is not given
  DYN_KEY(Terms, rate_magnitudes);  // for implicit methods, followed by each rate's slope by its own variable

  DYN_KEY(Flag, has_fading);
  DYN_KEY(Sizes, fades);
  DYN_KEY(Terms, fading_slope);

  // The variables that are a factor of their own rate, and each one's rate per head.
  DYN_KEY(Size, population_count);
  DYN_KEY(Sizes, population);
  DYN_KEY(Terms, population_growth);
};

template <class System>
struct Tolerance {
  static constexpr int dimension = System::dimension;
  static constexpr bool implicit = System::Method::implicit;
  // Below this, errors would be lost to underflow.
  static constexpr Scalar least_floor = sizeof(Scalar) == 4 ? 0x1p-120 : 0x1p-960;

  static DYN_INLINE constexpr int kind(int i) { return System::atol_kind(System::one_atol ? 0 : i); }
  static DYN_INLINE constexpr bool has_atol(int i) { return kind(i) == atol_given; }
  static DYN_INLINE Real atol(int i) { return Real(System::atol(System::one_atol ? 0 : i)); }

  // Each variable's largest size so far. One that starts at 0 has no size, and no step can be accurate
  // relative to x = t^7. Until it has grown, it borrows a tiny share of the largest variable's size, stored
  // as negative.
  Real peak[dimension];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (System::atol_follows_orbit) visit(peak);
  }

  DYN_INLINE void reset(const Real (&x)[dimension]) {
    const Real largest = max_norm(x);
    const Real borrowed = Real(-0x1p-40) * select(largest > Real(0), largest, Real(1));
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) peak[i] = select(x[i] == Real(0), borrowed, abs(x[i]));
  }

  DYN_INLINE void reach(const Real (&x)[dimension]) {
    DYN_UNROLL
    for (int i = 0; i < dimension && System::atol_follows_orbit; ++i)
      peak[i] = select(abs(x[i]) > abs(peak[i]), abs(x[i]), peak[i]);
  }

  // The lanes in which a population ought to grow from a size at which it has no correct digits. `heading` is
  // -1 if time runs backward.
  template <class Moment>
  DYN_INLINE Mask has_lost_a_population(const Real* constant, const Real* x, const Moment& at,
                                        const Real& heading) const {
    Mask lost[System::population_count];
    Mask found = no_lanes();
    DYN_UNROLL
    for (int k = 0; k < System::population_count; ++k) {
      const int i = System::population(k);
      // One that has always been 0 is absent, and not lost.
      const Mask present = has_atol(i) ? x[i] != Real(0) : peak[i] > Real(0);
      lost[k] = both(present, abs(x[i]) < (has_atol(i) ? atol(i) : Real(16 * least_floor)));
      found = either(found, lost[k]);
    }
    if (!any(found)) return found;
    Real growth[System::population_count];
    System::population_growth(constant, x, at, growth);
    found = no_lanes();
    DYN_UNROLL
    for (int k = 0; k < System::population_count; ++k)
      found = either(found, both(lost[k], growth[k] * heading > Real(0)));
    return found;
  }

  // For a step that ends at `x`. It is negative if time runs backward.
  template <class Moment>
  DYN_INLINE void find_floors(const Real* constant, const Real* x, const Moment& at, const Real& step,
                              const Real& elapsed, Real (&floor)[dimension]) const {
    const Real h = abs(step);
    const Mask brief = h < Real(0x1p-36) * elapsed;
    Real slope[1] = {Real(0)};
    if constexpr (System::has_fading) System::fading_slope(constant, x, at, slope);
    const Mask fading = both(slope[0] < Real(0), Real(0) < step);
    Real magnitude[implicit ? 2 * dimension : dimension];
    if constexpr (!System::has_source) System::rate_magnitudes(constant, x, at, magnitude);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      // A system file's terms cannot be seen, so only the peak is known.
      Real inflow = System::has_source ? abs(peak[i]) : h * magnitude[i];
      // A stiff variable forgets what flowed in before the last moment of the step.
      if constexpr (implicit) inflow = inflow / fma(h, abs(magnitude[dimension + i]), Real(1));
      Real rounding = fma(Real((implicit ? 16 : 2) * epsilon), inflow, Real(least_floor));
      // An implicit step that is far too long ends among huge numbers, whose rounding must not excuse it.
      if constexpr (implicit) rounding = lesser(rounding, max_norm(peak));
      Mask at_most = brief;
      if constexpr (System::has_fading)
        at_most = System::fades(i) != 0 && kind(i) == atol_auto ? either(brief, fading) : brief;
      const Real size = kind(i) == atol_auto ? abs(lesser(inflow, peak[i])) : greater(-peak[i], Real(0));
      floor[i] = fma(Real(System::floor_share()), select(at_most, abs(peak[i]), size), rounding);
    }
  }
};

}  // namespace dyn
