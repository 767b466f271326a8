// How an orbit's points come back: exactly enough for a cycle, or ever more closely on the way to one.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// Watches for returns to a first point, lap after lap. A chaotic orbit's chance return does not last.
template <int Size>
struct Returns {
  Real reference[Size];
  Real count, due;    // points since the reference or the last lap's end; the length of a lap
  Real laps;          // -1 once a lap has not closed
  Real taken, exact;  // points since the reference; those up to the first exact return
  Real gap;           // at the last lap's end, in tolerances

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(reference, count, due, laps, taken, exact, gap);
  }
  DYN_INLINE void start(const Real* x, const Mask& lanes) {
    DYN_UNROLL
    for (int i = 0; i < Size; ++i) reference[i] = select(lanes, x[i], reference[i]);
  }

  // Takes the next point, and returns the lanes in which a lap has closed. `distance()` gives how far it is
  // from the reference, in tolerances. Most points are plainly `far` off, and are spared that work.
  template <class Distance>
  DYN_INLINE Mask add(const Mask& far, Distance&& distance, Scalar longest_lap, const Mask& lanes) {
    count = select(lanes, count + Real(1), count);
    taken = select(lanes, taken + Real(1), taken);
    const Mask at_end = both(lanes, count == due);
    if (!any(either(both(lanes, !far), at_end))) return no_lanes();
    const Real apart = distance();
    const Mask close = both(lanes, apart <= Real(1));
    const Mask in_range = taken <= Real(longest_lap);
    exact = select(close && apart == Real(0) && exact == Real(0) && in_range, taken, exact);
    const Mask closes = close && (at_end || (due == Real(0) && in_range));
    due = select(closes, count, due);
    laps = select(closes, laps + Real(1), select(at_end, Real(-1), laps));
    due = select(at_end && !closes, Real(-1), due);
    count = select(closes, Real(0), count);
    gap = select(closes, apart, gap);
    return closes;
  }

  DYN_INLINE Real period() const { return select(laps >= Real(2), due, exact); }
};

// Notices an orbit that ends by closing in on a cycle: each lap ends near the one before, and the gap between
// them keeps shrinking. Chaos also passes near cycles, but it lands there at once, and then moves away.
template <int Size>
struct Approach {
  Real reference[Size];  // the last lap's end
  Real count, due;       // points since then; the length of a lap, or 0 while one is sought
  Real patience;         // how long a lap is sought from one reference
  Real widest, narrowest;
  Real lately;  // the largest gap, with older ones fading
  Real stale;   // laps since the narrowest

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(reference, count, due, patience, widest, narrowest, lately, stale);
  }

  // `per_span` is one over each feature's span.
  DYN_INLINE void add(const Real (&feature)[Size], const Real (&per_span)[Size], const Mask& lanes) {
    Real gap = Real(0);
    DYN_UNROLL
    for (int i = 0; i < Size; ++i) gap = greater(abs(feature[i] - reference[i]) * per_span[i], gap);
    count = select(lanes, count + Real(1), count);
    const Mask seeking = due == Real(0);
    const Mask near = gap < Real(1.0 / 32);
    const Mask ends = lanes && ((seeking && (near || count > patience)) || count == due);
    if (!any(ends)) return;
    const Mask closes = ends && near;
    const Mask first = ends && seeking;
    widest = select(first, gap, select(ends, greater(gap, widest), widest));
    lately = select(first, gap, select(ends, greater(gap, Real(0.75) * lately), lately));
    const Mask record = first || (ends && gap <= narrowest);
    narrowest = select(record, gap, narrowest);
    stale = select(record, Real(0), select(ends, stale + Real(1), stale));
    patience = select(closes, Real(4), select(ends, fma(Real(2), patience, Real(4)), patience));
    due = select(closes, count, select(ends, Real(0), due));
    count = select(ends, Real(0), count);
    copy_where(ends, feature, reference);
  }

  // A gap that has fallen to rounding level sets no more records.
  DYN_INLINE Mask closing_in() const {
    return due > Real(0) && lately * Real(8) < widest && (stale <= Real(4) || lately * Real(4096) < widest);
  }
};

}  // namespace dyn
