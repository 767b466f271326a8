// Finds where a function changes sign along a step's dense output.
//
// A step can span several zeros, so its ends do not tell. The function is sampled at five points of a
// stretch, and the Bernstein coefficients of the quartic through them bound its zeros there. A stretch that
// may hold more than one, or that no quartic fits, is halved.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// The first theta in (low, high] at which `inside` is negative, to rounding: the Illinois method.
template <class F>
DYN_INLINE Real first_negative(F&& inside, Real low, Real high, Real at_low, Real at_high, Mask open) {
  Real nudge = Real(epsilon);
  Real last_move = Real(0);
  DYN_ROLLED
  for (int round = 0; round < 200; ++round) {
    open = open && high - low > nudge + nudge;
    if (!any(open)) break;
    const Real share = round % 8 == 7 ? Real(0.5) : at_low / (at_low - at_high);
    const Real theta = lesser(greater(fma(share, high - low, low), low + nudge), high - nudge);
    const Real value = inside(theta);
    const Mask past = value < Real(0);
    const Real move = select(past, Real(-1), Real(1));
    const Real damping = select(move == last_move, Real(0.5), Real(1));
    at_low = select(past, at_low * damping, value);
    at_high = select(past, value, at_high * damping);
    low = select(open && !past, theta, low);
    high = select(open && past, theta, high);
    // Rounding can hold the function at zero over a whole stretch.
    nudge = select(value == Real(0), nudge + nudge, nudge);
    last_move = move;
  }
  return high;
}

struct Watch {
  Real side;   // the function's sign; 0 until it has left a zero at which it started
  Real reach;  // the time over which five samples have sufficed
  Mask armed;  // since its last zero, it has risen above the noise

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(side, reach, armed);
  }

  DYN_INLINE void reset(const Real& first_side, const Real& first_step) {
    side = first_side;
    reach = first_step;
    armed = no_lanes();
  }

  // The flow may allow any step, while the function keeps turning. This bounds the stretches in a step.
  DYN_INLINE Real step_limit() const { return Real(16) * reach; }

  // Whether the function plainly stays on its side, by the Bernstein coefficients of a whole step.
  DYN_INLINE Mask stays(const Real (&bounds)[4]) const {
    const Real signs[] = {side, bounds[0], bounds[1], bounds[2], bounds[3]};
    const Int least = lesser(upper_word(side), lesser(upper_word(bounds[0]), upper_word(bounds[3])));
    return both(!signs_differ(signs), least > Int(0));
  }

  // Whether passes() would change nothing.
  DYN_INLINE Mask is_calm(const Real& span) const { return both(armed, reach >= span + span); }

  // Stands in for find() in the lanes where the function stays. Returns those lanes.
  DYN_INLINE Mask passes(const Real (&bounds)[4], const Real& noise, const Real& span, const Mask& lanes) {
    const Mask clear = both(lanes, stays(bounds));
    armed = either(armed, both(clear, abs(bounds[0]) > noise));
    reach = select(clear, greater(reach, span + span), reach);
    return clear;
  }

  // Moves `theta` to just past the next zero before `limit`, or else to `limit`, in a step that takes
  // `span`. Returns the lanes with a zero; the caller turns their side.
  template <class F>
  DYN_INLINE Mask find(F&& function, const Real& noise, const Real& span, Real& theta, const Real& limit,
                       const Mask& lanes) {
    Mask searching = lanes && theta < limit;
    Mask found = no_lanes();
    if (!any(searching)) return found;
    Real value[5];
    value[0] = greater(side * function(theta), Real(0));
    Real high = theta;
    Real at_high = value[0];
    DYN_ROLLED
    for (int round = 0; any(searching); ++round) {
      // However wild the function, the search ends.
      const Real narrowest = Real(round < 200 ? 0x1p-14 * (epsilon < 1e-10 ? 0x1p-16 : 0x1p-4) : 0x1p-5);
      const Real wanted = greater(reach / span, narrowest);
      const Mask last = wanted >= limit - theta;
      const Real end = select(last, limit, theta + wanted);
      const Real width = end - theta;
      Real raw = Real(0);
      DYN_UNROLL_STAGES
      for (int i = 1; i <= 4; ++i) {
        raw = function(i == 4 ? end : fma(Real(0.25 * i), width, theta));
        value[i] = side * raw;
      }
      const Mask settled = is_settled(value, noise) || wanted <= narrowest || width <= narrowest;
      const Mask passed = searching && settled;
      const Mask crossed = passed && value[4] < Real(0);
      reach = select(searching && !settled, Real(0.5) * width * span,
                     select(passed && wanted <= width + width, reach + reach, reach));
      armed = armed || (passed && greater(greater(value[0], value[1]),
                                          greater(greater(value[2], value[3]), value[4])) > noise);
      high = select(crossed, end, high);
      at_high = select(crossed, value[4], at_high);
      found = found || crossed;

      const Mask moved = passed && !crossed;
      side = select(moved && side == Real(0) && abs(raw) > noise, sign(raw), side);
      theta = select(moved, end, theta);
      value[0] = select(moved, greater(side * raw, Real(0)), value[0]);
      searching = searching && !crossed && !(moved && last);
    }
    reach = select(lanes, greater(reach, Real(1.0 / 16) * span), reach);
    if (any(found)) {
      const Real root = first_negative([&](const Real& at) { return side * function(at); }, theta, high,
                                       value[0], at_high, found);
      // Between two close zeros, the samples can all have missed the rise.
      if (any(found && !armed))
        armed = armed || (found && side * function(Real(0.5) * (theta + root)) > noise);
      theta = select(found, root, theta);
    }
    return found;
  }

 private:
  // Whether the stretch plainly holds no zero, or exactly one.
  static DYN_INLINE Mask is_settled(const Real (&v)[5], const Real& noise) {
    const auto mix = [&](double a, double b, double c, double d, double e) {
      return fma(Real(a), v[0], fma(Real(b), v[1], fma(Real(c), v[2], fma(Real(d), v[3], Real(e) * v[4]))));
    };
    const Real peak = max_norm(v);
    const Mask fits = abs(mix(1, -4, 6, -4, 1)) <= fma(Real(1.0 / 64), peak, Real(16) * noise);
    const Mask below1 = mix(-13, 48, -36, 16, -3) < Real(0);
    const Mask below2 = mix(13, -64, 120, -64, 13) < Real(0);
    const Mask below3 = mix(-3, 16, -36, 48, -13) < Real(0);
    const Mask below4 = v[4] < Real(0);
    const Mask in_order = (!below1 || below2) && (!below2 || below3) && (!below3 || below4);
    // From a zero, the function may first have risen, so it is not yet plain where it fell.
    return (fits && in_order && (!below4 || v[0] > Real(0))) || !(peak > noise) ||
           !is_finite(v[0] + v[1] + v[2] + v[3] + v[4]);
  }
};

}  // namespace dyn
