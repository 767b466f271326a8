// The default tolerance of a period. It follows the range of each variable along the orbit, so that it
// depends neither on units nor on where a scale has its zero.
#pragma once

#include "kernels/keys.hpp"
#include "kernels/lanes.hpp"

namespace dyn {

// For the periods of maps, flows and fields.
struct PeriodKeys {
  DYN_KEY(Count, longest);
  DYN_KEY(Flag, relative);  // the tolerance is a share of each variable's size, and not absolute
  DYN_KEY(Rounded, tolerance);
  DYN_KEY(Number, exact_tolerance);
  DYN_KEY(Result, period_result);
  DYN_KEY(Result, period_time_result);
};

// The least and greatest values of each variable over a stretch of an orbit.
template <int Dimension>
struct Span {
  Real low[Dimension], high[Dimension];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(low, high);
  }

  DYN_INLINE void start_at(const Real* x, const Mask& lanes) {
    DYN_UNROLL
    for (int i = 0; i < Dimension; ++i) {
      low[i] = select(lanes, x[i], low[i]);
      high[i] = select(lanes, x[i], high[i]);
    }
  }

  DYN_INLINE void clear() {
    fill(low, Real(infinity()));
    fill(high, Real(-infinity()));
  }

  DYN_INLINE void include(const Real* x) {
    DYN_UNROLL
    for (int i = 0; i < Dimension; ++i) {
      low[i] = lesser(x[i], low[i]);
      high[i] = greater(x[i], high[i]);
    }
  }

  DYN_INLINE Real extent(int i) const { return high[i] - low[i]; }
  DYN_INLINE Real peak(int i) const { return greater(abs(low[i]), abs(high[i])); }
};

// What is known of one variable: its extent and its largest size at the end of the orbit, and how far it has
// come since the start.
struct Swing {
  Real extent, peak, travel;

  // A variable far from 0, such as a temperature in kelvin, is judged by how far it moves, and not by its
  // value.
  static constexpr Scalar widest_offset = 256;

  // One that dies away never returns to within a share of its own size. It is at rest once it moves by no
  // more than that share of the way that it has come.
  DYN_INLINE Real rest_limit(Scalar share) const {
    return Real(share) * greater(travel, peak * Real(1 / widest_offset));
  }
  DYN_INLINE Mask rests(Scalar share) const { return extent <= rest_limit(share); }

  // `noise` is the share of a value that rounding or the integrator leaves uncertain.
  DYN_INLINE Real tolerance(Scalar share, Scalar noise) const {
    const Real moving = Real(share) * lesser(peak, Real(widest_offset) * greater(extent, travel));
    return greater(select(rests(share), rest_limit(share), Real(0)), greater(moving, Real(noise) * peak));
  }
};

}  // namespace dyn
