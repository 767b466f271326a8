// The leading Lyapunov exponents of a delay differential equation. Each vector takes the state's own step.
// The ring holds its interpolant at the place of the knot that ends the step.
#pragma once

#include "kernels/delay/tangent_ring.hpp"
#include "kernels/flow/step.hpp"

namespace dyn {

// An entry has the ends of a step, the newer one first, and then its bends.
template <class Settings>
struct DelayFlowLyapunov
    : DelayExponents<DelayFlowLyapunov<Settings>, Settings, Settings::System::Method::degree + 1> {
  using System = typename Settings::System;
  using Method = typename System::Method;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  using Base = DelayExponents<DelayFlowLyapunov, Settings, Method::degree + 1>;
  using Ring = typename Base::Ring;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks =
      follower | Hook::set_course | Hook::lands_on_transient | Hook::limit_step | Hook::attempt;

  Wide began;  // the elapsed time at which measuring did; negative until then
  Int trials;
  Int latest;  // the place of the last step

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Base::serialise(visit);
    visit(began, trials, latest, rough_step_);
  }

  DYN_INLINE void reset(const Here& context) {
    began = -1.0;
    trials = Int(0);
    latest = context.history->head;
    const Wide& longest = context.history->longest;
    rough_step_ = select(longest > Wide(0.0), narrow(longest) * Real(0.5 / Base::vectors), Real(infinity()));
    this->start_ring(context);
  }

  DYN_INLINE void set_course(const Course& course, const Wide&) { length_ = course.length; }
  DYN_INLINE Mask may_cruise_to(const Wide&, const Wide&) const { return no_lanes(); }
  DYN_INLINE Real limit_step(const Real& size) const { return lesser(rough_step_, size); }

  DYN_COLD Real attempt(const Step& step, const Wide& after, const Mask& live) {
    const Here& context = step.context;
    if (const Mask behind = live && latest != context.history->head; any(behind)) catch_up(context, behind);
    const Mask begins = live && began < Wide(0.0) &&
                        (System::adaptive ? step.from >= after : step.to > after * Wide(time_slack));
    began = select(begins, step.from, began);
    const Mask due = begins || (live && this->is_due(trials));
    if (any(due))
      this->take_round(context, due, begins, select(began < Wide(0.0), began, step.from - began),
                       length_ - began);
    trials = select(live, (trials + Int(1)) & Int(Base::longest_interval - 1), trials);

    Real worst = Real(0);
    DYN_ROLLED
    for (int v = 0; v < Base::vectors; ++v) worst = greater(move_vector(step, v, live), worst);
    // The vectors start with corners, which are not worth short steps. Two lags later they are smooth.
    const Mask is_smooth = step.from >= Wide(2.0) * context.history->longest;
    rough_step_ = select(live && is_smooth, Real(infinity()), rough_step_);
    return select(is_smooth && is_finite(worst), worst, Real(0));
  }

  DYN_INLINE void follow(const Step& step, const Real& cut, const Wide&, const Mask& lanes) {
    latest = select(lanes, System::History::place_after(latest), latest);
    const Mask is_cut = lanes && cut < Real(1);
    DYN_ROLLED
    for (int v = 0; System::guard_count > 0 && v < Base::vectors && any(is_cut); ++v) {
      Dense<dimension, Method::degree> path;
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) load(step.context, latest, v, i, path, i);
      save(step.context, latest, v, path.up_to(cut), is_cut);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (outcome.whole) catch_up(context, mask_of(1ULL << index));
    this->store(context, index, outcome, lane(length_ - began, index));
  }

  DYN_INLINE Ring ring_of(const Here& context, int index) const {
    const auto& history = *context.history;
    const LaneKnots knots = history.ring(index);
    const double reach = lane(history.newest, index) - 1.000001 * lane(history.longest, index);
    return {Base::header_of(context, index), knots.capacity, knots.head, knots.find(reach, 0) + 1};
  }

 private:
  Real rough_step_;  // the longest while the vectors have no say in the error
  Wide length_;

  static DYN_INLINE Scalar* entry(const Here& context, int index, const Int& place, int v) {
    return Ring{Base::header_of(context, index), 0, 0, 0}.at_place(static_cast<int>(lane(place, index))) +
           v * Ring::size;
  }
  static DYN_INLINE Real term(const Here& context, const Int& place, int v, int number, int i) {
    return gather<Real>([&](int index) { return entry(context, index, place, v)[number * dimension + i]; });
  }

  // Component i, into a path's component `to`.
  template <class Path>
  static DYN_INLINE void load(const Here& context, const Int& place, int v, int i, Path& path, int to) {
    path.end[to] = term(context, place, v, 0, i);
    path.start[to] = term(context, place, v, 1, i);
    path.change[to] = path.end[to] - path.start[to];
    DYN_UNROLL_STAGES
    for (int b = 0; b < Method::degree - 1; ++b) path.bend[b][to] = term(context, place, v, 2 + b, i);
  }

  static DYN_INLINE void save(const Here& context, const Int& place, int v,
                              const Dense<dimension, Method::degree>& path, const Mask& lanes) {
    for_each_lane(lanes, [&](int index) {
      Scalar* to = entry(context, index, place, v);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        to[i] = lane(path.end[i], index);
        to[dimension + i] = lane(path.start[i], index);
        DYN_UNROLL_STAGES
        for (int b = 0; b < Method::degree - 1; ++b)
          to[(2 + b) * dimension + i] = lane(path.bend[b][i], index);
      }
    });
  }

  // The history has added second knots at one time. Over those, the vectors stand still.
  DYN_COLD void catch_up(const Here& context, const Mask& lanes) {
    for (Mask behind = lanes; any(behind = behind && latest != context.history->head);) {
      const Int next = System::History::place_after(latest);
      DYN_ROLLED
      for (int v = 0; v < Base::vectors; ++v) {
        Dense<dimension, Method::degree> still = {};
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) still.start[i] = still.end[i] = term(context, latest, v, 0, i);
        save(context, next, v, still, behind);
      }
      latest = select(behind, next, latest);
    }
  }

  // Leaves the trial at the place of the next knot, and returns its error over the tolerance.
  DYN_INLINE Real move_vector(const Step& step, int v, const Mask& live) {
    const Here& context = step.context;
    Real start[dimension], first_slope[dimension];
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) start[i] = term(context, latest, v, 0, i);
    fill(first_slope, Real(0));
    const auto slope = [&](int s, const Real* y, Real* out) {
      Real given[1][dimension + System::delays], rates[1][dimension];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) given[0][i] = y[i];
      System::History::each_delay([&](int k, int j) {
        const Reach& reach = step.stage[s].past.reach[j];
        const int i = System::variable_of(System::channel_of(k));
        Dense<1, Method::degree> path;
        load(context, context.history->place_of(reach.age), v, i, path, 0);
        Real& delayed = given[0][dimension + k];
        path.at(reach.theta, &delayed);
        if (any(reach.overlaps))
          delayed =
              select(reach.overlaps,
                     reach.on_parabola<(System::knot_values > 1)>(start[i], first_slope[i], y[i]), delayed);
      });
      Settings::template tangent<1>(context.constant, step.stage[s].x, step.moment_of_stage(s), given, rates);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) out[i] = rates[0][i];
    };
    slope(0, start, first_slope);
    typename Method::template TrialOf<dimension> trial;
    Method::integrate(start, first_slope, step, trial, slope, 0);
    save(context, System::History::place_after(latest), v, trial, live);

    // A vector's mean size is near 1, while its present value may pass through 0.
    const Real size = greater(max_norm(trial.start), max_norm(trial.end));
    this->interval = select(live && size > Real(0x1p12), Int(1), this->interval);
    if constexpr (!System::adaptive) return Real(0);
    return max_norm(trial.error) / ((size + Real(0.01)) * Real(smaller<Scalar>(100 * System::rtol(), 1e-3)));
  }
};

}  // namespace dyn
