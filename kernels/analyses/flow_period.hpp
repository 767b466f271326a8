// The period of a flow on its section. Which crossings are the last is known only at the end, so the last
// max + 1 are kept, each as its state and its time.
#pragma once

#include "kernels/analyses/ring.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

template <class Settings>
struct FlowPeriod : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int dimension = System::dimension;
  static constexpr u32 kept = Settings::longest + 1;

  Ring<kept> ring;

  template <class Visitor>
  DYN_INLINE void fields(Visitor& visit) {
    ring.fields(visit);
  }
  DYN_INLINE void reset(const Here&) { ring.reset(); }

  template <class Course>
  DYN_INLINE void set_course(const Course& course, const Wide&) {
    end_ = course.time(course.length);
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& live) {
    ring.push(live, [&](int index, u32 place) {
      double* entry = crossing(context, index, place);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) entry[i] = lane(seen.value[i], index);
      entry[dimension] = lane(seen.at.time, index);
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    outcome.period = !outcome.whole ? -1 : ring.entries(index) < kept ? -2 : 0;
    double duration = not_a_number();
    const double* oldest = crossing(context, index, outcome.period == 0 ? ring.end(index) : 0);
    for (u32 p = 1; p < kept && outcome.period == 0; ++p) {
      const double* later = crossing(context, index, (ring.end(index) + p) % kept);
      Real a[dimension], b[dimension];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        a[i] = static_cast<Scalar>(oldest[i]);
        b[i] = static_cast<Scalar>(later[i]);
      }
      if (!is_set(close_together(context, a, b, Settings::tolerance), index)) continue;
      outcome.period = static_cast<int>(p);
      duration = scalar::abs(later[dimension] - oldest[dimension]);
    }
    if (outcome.period > 0) {
      // A flow that has stopped crossing has come to rest, however alike its last crossings were.
      const double newest = crossing(context, index, (ring.end(index) + kept - 1) % kept)[dimension];
      if (scalar::abs(lane(end_, index) - newest) > 2 * duration) outcome.period = 0;
    }
    if (outcome.period <= 0) duration = not_a_number();
    *context.template result<i32>(Settings::period_result, index) = outcome.period;
    *context.template result<double>(Settings::period_time_result, index) = duration;
  }

 private:
  Wide end_;

  static DYN_INLINE double* crossing(const Here& context, int index, u64 place) {
    return context.template result<double>(Settings::crossings_result, index, u64{kept} * (dimension + 1)) +
           place * (dimension + 1);
  }
};

}  // namespace dyn
