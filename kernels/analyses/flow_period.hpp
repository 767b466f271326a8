// The period of a flow on its section: the least number of crossings after which each of the last ones
// returns. Which are the last is known only at the end, so the last max + 1 are kept, each as its state and
// its time.
#pragma once

#include "kernels/analyses/ring.hpp"
#include "kernels/analyses/span.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct FlowPeriodKeys : PeriodKeys {
  DYN_KEY(Result, crossings_result);  // memory for those that are kept
  // The present state of a delay equation does not decide what follows, and on a section it may always be the
  // same. So the delayed values must return too.
  DYN_KEY(Size, delayed_count);
  DYN_KEY(Sizes, delayed_variable);
  DYN_KEY(Terms, delayed);
};

template <class Settings>
struct FlowPeriod : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int dimension = System::dimension;

  // A relative tolerance is a share of a variable's size along the flow, since on the section it can be 0.
  // Each crossing then keeps the extents since the last.
  static constexpr bool relative = Settings::relative;
  static constexpr int first_delayed = relative ? 2 * dimension + 1 : dimension + 1;
  static constexpr int entry_values = first_delayed + Settings::delayed_count;
  static constexpr Hooks hooks = observer | Hook::set_course | when(relative, Hook::attempt | Hook::glide);

  Ring ring;
  Span<dimension> lap;     // since the last crossing that was kept, or the start
  Real travel[dimension];  // the largest extent of a lap

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    ring.serialise(visit);
    if constexpr (relative) visit(lap.low, lap.high, travel);
  }
  DYN_INLINE void reset(const Here&) {
    ring.reset();
    lap.clear();
    fill(travel, Real(0));
  }

  template <class Course>
  DYN_INLINE void set_course(const Course& course, const Wide&) {
    end_ = course.time(course.length);
  }

  // The start of a step is a state of the orbit whether or not the step is then taken.
  template <class Step>
  DYN_INLINE Real attempt(const Step& step, const Wide&, const Mask& live) {
    Span<dimension> wider = lap;
    wider.include(step.trial.start);
    copy_where(live, wider.low, lap.low);
    copy_where(live, wider.high, lap.high);
    return Real(0);
  }

  template <class Step>
  DYN_INLINE void glide(const Step& step) {
    lap.include(step.trial.start);
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& live) {
    if (!any(live)) return;
    Span<dimension> ended = lap;
    ended.include(seen.value);
    Real delayed[larger<int>(Settings::delayed_count, 1)];
    if constexpr (Settings::delayed_count > 0)
      Settings::delayed(context.constant, seen.value, seen.at, delayed);
    ring.push(static_cast<Scalar>(kept()), live, [&](int index, u32 place) {
      double* entry = crossing(context, index, place);
      DYN_UNROLL
      for (int k = 0; k < Settings::delayed_count; ++k) entry[first_delayed + k] = lane(delayed[k], index);
      entry[dimension] = lane(seen.at.time, index);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        entry[i] = lane(seen.value[i], index);
        if constexpr (relative) entry[dimension + 1 + i] = lane(ended.extent(i), index);
      }
    });
    if constexpr (relative) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        travel[i] = select(live, greater(ended.extent(i), travel[i]), travel[i]);
      lap.start_at(seen.value, live);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    outcome.period = !outcome.whole                         ? -1
                     : ring.entries(kept(), index) < kept() ? -2
                                                            : find_period(context, index);
    double duration = not_a_number();
    if (outcome.period > 0) {
      const auto time = [&](u32 number) { return numbered(context, index, number)[dimension]; };
      duration = scalar::abs(time(outcome.period) - time(0));
      // A flow that has stopped crossing has come to rest, however alike its last crossings were.
      if (scalar::abs(lane(end_, index) - time(kept() - 1)) > 2 * duration) outcome.period = 0;
    }
    if (outcome.period <= 0) duration = not_a_number();
    *context.template result<i32>(Settings::period_result, index) = outcome.period;
    *context.template result<double>(Settings::period_time_result, index) = duration;
  }

 private:
  Wide end_;

  static DYN_INLINE u32 kept() { return static_cast<u32>(Settings::longest()) + 1; }

  static DYN_INLINE double* crossing(const Here& context, int index, u64 place) {
    return context.template result<double>(Settings::crossings_result, index, u64{kept()} * entry_values) +
           place * entry_values;
  }
  // From 0 for the oldest.
  DYN_INLINE const double* numbered(const Here& context, int index, u32 number) const {
    return crossing(context, index, (ring.end(index) + number) % kept());
  }

  DYN_INLINE int find_period(const Here& context, int index) const {
    Real limit[dimension];
    fill(limit, Real(Settings::tolerance()));
    if constexpr (relative) {
      // A spiral into an equilibrium is no cycle. Seen at fixed times, though, rest has the period 1.
      if (!find_tolerance(context, index, limit) && System::Section::finds_zeros) return 0;
    }
    const auto returns = [&](u32 number, u32 lag) {
      Real a[dimension], b[dimension];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        a[i] = static_cast<Scalar>(numbered(context, index, number)[i]);
        b[i] = static_cast<Scalar>(numbered(context, index, number + lag)[i]);
      }
      Mask close = close_together(context, a, b, limit);
      DYN_UNROLL
      for (int k = 0; k < Settings::delayed_count; ++k) {
        a[Settings::delayed_variable(k)] =
            static_cast<Scalar>(numbered(context, index, number)[first_delayed + k]);
        b[Settings::delayed_variable(k)] =
            static_cast<Scalar>(numbered(context, index, number + lag)[first_delayed + k]);
        close = close && close_together(context, a, b, limit);
      }
      return is_set(close, index);
    };
    DYN_ROLLED
    for (u32 lag = 1; lag < kept(); ++lag) {
      u32 number = 0;
      DYN_ROLLED
      while (number + lag < kept() && returns(number, lag)) ++number;
      if (number + lag == kept()) return static_cast<int>(lag);
    }
    return 0;
  }

  // Returns whether any variable still moves.
  DYN_INLINE bool find_tolerance(const Here& context, int index, Real (&limit)[dimension]) const {
    const Scalar noise = larger<Scalar>(64 * epsilon, System::adaptive ? 4 * System::rtol() : 0);
    Real circumference[dimension];
    System::circumferences(context.constant, travel, Moment{}, circumference);
    bool moves = false;
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      // The oldest crossing's lap reaches back into the transient.
      double extent = 0, peak = 0;
      DYN_ROLLED
      for (u32 number = 1; number < kept(); ++number) {
        const double* entry = numbered(context, index, number);
        extent = larger(extent, entry[dimension + 1 + i]);
        peak = larger(peak, scalar::abs(entry[i]));
      }
      const Swing swing{Real(static_cast<Scalar>(extent)),
                        Real(static_cast<Scalar>(larger(peak, extent / 2))), travel[i]};
      moves = moves || !is_set(swing.rests(Settings::tolerance()), index);
      limit[i] = System::is_angle(i) ? limit[i] * abs(circumference[i]) * Real(0.25)
                                     : swing.tolerance(Settings::tolerance(), noise);
    }
    return moves;
  }
};

}  // namespace dyn
