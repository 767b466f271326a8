// Where a delay equation's solution is not smooth.
//
// At the start, and at an event or a switch, the state or its slope jumps. One lag later the next derivative
// does, and so on. A step across such a *break* would lose the method's order, so steps end there, until the
// jump is in a derivative that the method does not see. A knot's *rank* counts the breaks that are still to
// follow from it.
#pragma once

#include "kernels/delay/knots.hpp"

namespace dyn {

// Where the next step should end. Times within `margin` count as the same.
struct NextBreak {
  double to;
  double margin;
  int rank;  // of the highest knot that a lag reaches there

  // For a fixed lag.
  DYN_INLINE void consider(const LaneKnots& knots, int hint, double now, double lag) {
    each_ahead(knots, hint, now - lag + margin, to - lag + margin,
               [&](double time, int its_rank) { land(time + lag, its_rank); });
  }

  // For a lag that varies: the time that it looks back to moves at `speed`, and is known to within `noise`.
  // Steps close in on the break by Newton's method, from below, and the last of them is just long enough to
  // cross it.
  DYN_INLINE void consider(const LaneKnots& knots, int hint, double now, double lag, double speed,
                           double noise) {
    const double step = to - now;
    if (!(speed > 0)) return;
    each_ahead(knots, hint, now - lag + margin, now - lag + 1.125 * step * speed,
               [&](double time, int its_rank) {
                 const double rest = (time - (now - lag)) / speed;
                 const double closest = 4 * margin + noise / speed;
                 if (rest <= 4 * closest) return land(now + rest + closest, its_rank);
                 land(now + rest - larger(rest * smaller(0.1, rest / step), 2 * closest), 0);
               });
  }

 private:
  DYN_INLINE void land(double time, int its_rank) {
    if (time > to + margin) return;
    rank = time < to - margin ? its_rank : larger(rank, its_rank);
    to = time < to - margin ? time : to;
  }

  // Calls visit(time, rank) for the knots after `from` and up to `until` that have a rank.
  template <class F>
  static DYN_INLINE void each_ahead(const LaneKnots& knots, int hint, double from, double until, F&& visit) {
    DYN_ROLLED
    for (int age = smaller(knots.find(from, hint) + 1, knots.count - 1); age >= 0; --age) {
      const double time = knots.time(age);
      if (time > until) return;
      if (time > from && knots.rank(age) > 0) visit(time, knots.rank(age));
    }
  }
};

}  // namespace dyn
