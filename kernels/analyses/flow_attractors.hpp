// The attractor that a flow's orbit has reached. Its points are those of the section. Without one, they are
// maxima and the states before jumps.
#pragma once

#include "kernels/attractors/fingerprint.hpp"
#include "kernels/attractors/peaks.hpp"
#include "kernels/attractors/stability.hpp"

namespace dyn {

template <class Settings>
struct FlowAttractors : Fingerprint<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  using Features = typename Fingerprint<Settings>::Features;
  static constexpr int dimension = System::dimension;
  static constexpr int features = Settings::features;
  static constexpr bool scaled = Settings::scaled;
  static constexpr Hooks hooks = follower | Hook::set_course | Hook::glide | Hook::cross | Hook::arrive |
                                 Hook::finish_bundle | Hook::label | when(System::has_section, Hook::observe);

  Wide block;            // of the last point
  Wide searching_since;  // the time of the point that returns are to
  Wide closed_at;        // the end of the last lap
  Real unrest;           // how far it moves in the last block, in tolerances; negative until then
  Peaks<Settings> peaks;

  // Without a scale. Sizes are the largest in the window, since an error in a point's timing moves a variable
  // by a share of its whole swing.
  Real resting[dimension];  // the state at the start of the last block
  Real size[dimension];
  Features feature_size;

  // With a scale.
  Wide stretch_ends;  // in blocks from the window's start
  Features noise;     // the integrator's error at the last stretch's end

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Fingerprint<Settings>::serialise(visit);
    if constexpr (scaled) {
      visit(block, searching_since, closed_at, unrest, peaks.rising, peaks.lead, stretch_ends, noise);
    } else {
      visit(block, searching_since, closed_at, resting, unrest, peaks.rising, size, feature_size);
    }
  }

  DYN_INLINE void reset(const Here& context) {
    Fingerprint<Settings>::reset(context);
    block = searching_since = closed_at = 0.0;
    fill(resting, Real(0));
    fill(size, Real(0));
    fill(feature_size, Real(0));
    unrest = Real(-1);
    peaks = {no_lanes(), Real(0)};
    stretch_ends = -blocks / 2;
    fill(noise, Real(0));
  }

  DYN_INLINE void set_course(const Course& course, const Wide& after) {
    start_ = course.start;
    after_ = after;
    block_length_ = (course.length - after) / Wide(blocks);
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide&) const {
    const Mask unwatched = elapsed < start_of(System::has_section ? blocks - 1 : 0);
    return scaled ? unwatched && elapsed < start_of(stretch_ends) : unwatched;
  }

  DYN_INLINE void glide(const Step& step) {
    if constexpr (scaled) measure(step.context, step.trial.start, step.moment(Real(0)), all_lanes());
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& lanes) {
    if (any(lanes)) add_point(context, seen.value, seen.at, abs(seen.at.time - start_), lanes);
  }

  DYN_INLINE void follow(const Step& step, const Real& cut, const Wide&, const Mask& accepted) {
    const Wide reached = step.elapsed(cut);
    if constexpr (scaled) {
      measure(step.context, step.trial.start, step.moment(Real(0)), accepted);
      if (any(accepted && reached > start_of(stretch_ends))) end_stretches(step, reached, accepted);
      if constexpr (System::has_section) return;
    }
    const Mask lanes = accepted && reached > start_of(System::has_section ? blocks - 1 : 0);
    if (any(lanes)) watch(step, cut, reached, lanes);
  }

  template <class Jump>
  DYN_INLINE void cross(const Jump& jump) {
    if constexpr (!System::has_section) {
      const Mask jumps = peaks.cross(jump);
      const Wide elapsed = abs(jump.at.time - start_);
      const Mask lanes = jumps && elapsed > after_;
      if (any(lanes)) add_point(jump.context, jump.before, jump.at, elapsed, lanes);
    }
  }

  DYN_COLD void arrive(const Here& context, const Sample<System>& seen, const Mask& lanes) {
    this->window.close_block(lanes);
    if constexpr (scaled) {
      // The last block may hold only a part of a lap, so its sizes count only for an orbit at rest.
      measure(context, seen.value, seen.at, lanes);
      Scale<Settings> at_end = this->scale;
      at_end.judge(context.constant, noise, Scalar(0.5), lanes);
      unrest = select(lanes, select(at_end.rests(), Real(0), Real(2)), unrest);
      this->scale.take_judgement(lanes && at_end.rests(), at_end);
    }
    const Mask rests = lanes && unrest <= Real(1);
    if (!any(rests)) return;
    Features feature;
    this->features_of(context, seen.value, seen.at, feature);
    this->cycle.clear(rests);
    this->cycle.add(feature, this->cycle_directions, rests);
    this->extent.clear(rests);
    note_state(seen.value, rests);
    note_size(context, seen.value, rests);
    if constexpr (Settings::has_derivatives) check_equilibrium(context, seen, rests);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const double laps = lane(this->returns.laps, index);
    const AttractorKind kind = lane(unrest, index) <= 1 ? kind_equilibrium
                               : laps >= 2              ? kind_cycle
                                                        : kind_aperiodic;
    const bool cycle = kind == kind_cycle;
    const auto period = static_cast<u32>(cycle && System::has_section ? lane(this->returns.due, index) : 0);
    double sizes[features];
    DYN_UNROLL
    for (int i = 0; i < features; ++i) sizes[i] = lane(feature_size[i], index);
    this->enter(context, index, outcome,
                {kind, period, cycle ? lane(closed_at - searching_since, index) / laps : 0,
                 2.0 * lane(this->returns.taken, index)},
                sizes);
  }

 private:
  static constexpr double blocks = Window<features>::blocks;

  Wide start_, after_, block_length_;

  DYN_INLINE Wide start_of(const Wide& number) const { return fma(number, block_length_, after_); }

  DYN_INLINE void note_state(const Real* x, const Mask& lanes) {
    this->extent.add(x, x, lanes);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) this->last[i] = select(lanes, x[i], this->last[i]);
  }

  DYN_INLINE void note_size(const Here& context, const Real* x, const Mask& lanes) {
    if constexpr (scaled) return;
    Features feature;
    this->features_of(context, x, Moment{}, feature);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) size[i] = select(lanes, greater(abs(x[i]), size[i]), size[i]);
    DYN_UNROLL
    for (int i = 0; i < features; ++i)
      feature_size[i] = select(lanes, greater(abs(feature[i]), feature_size[i]), feature_size[i]);
  }

  DYN_INLINE void measure(const Here& context, const Real* x, const Moment& at, const Mask& lanes) {
    Features feature;
    this->features_of(context, x, at, feature);
    this->scale.add(feature, lanes);
  }

  // The steps' own tolerance counts only as far as the orbit bears it out, since a given `atol` may not suit
  // every variable. Rounding counts in full: it is all that moves a velocity whose orbit begins at rest. It
  // is found by nudging the state, and summed over some hundred steps.
  DYN_INLINE void measure_noise(const Step& step, const Mask& lanes) {
    constexpr int nudge = 1024;
    Real errors[dimension + 1], rates[2][dimension];
    step.noise(errors);
    DYN_ROLLED
    for (int k = 0; k < 2; ++k) {
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        rates[k][i] = step.trial.start[i] * Real(1 + k * nudge * epsilon * generic_component(0, i));
      System::step(step.context.constant, rates[k], step.moment(Real(0)), rates[k]);
    }
    const Real time = lesser(Real(256) * abs(step.h), narrow(block_length_));
    DYN_UNROLL
    for (int i = 0; i < features; ++i) {
      const i64 variable = Settings::variable(i);
      if (variable < 0) continue;
      const Real rounding = abs(rates[1][variable] - rates[0][variable]) * time * Real(8.0 / nudge);
      const Real tolerated = lesser(errors[variable], Real(Settings::tolerance()) * this->scale.past.size(i));
      noise[i] = select(lanes, greater(rounding, greater(tolerated, Real(0))), noise[i]);
    }
  }

  // Stretches are a quarter of the window, which is enough for the longest lap that can close twice. Sizes
  // are judged where the window begins, and where the search does. The last block is a stretch of its own.
  DYN_COLD void end_stretches(const Step& step, const Wide& reached, Mask lanes) {
    measure_noise(step, lanes && reached > start_of(stretch_ends));
    while (any(lanes = lanes && reached > start_of(stretch_ends))) {
      const Real theta = step.theta_of(start_of(stretch_ends));
      Real x[dimension];
      step.trial.at(theta, x);
      measure(step.context, x, step.moment(theta), lanes);
      const Mask searches = stretch_ends == Wide(blocks / 2);
      const Mask judged = lanes && (searches || stretch_ends == Wide(0.0));
      this->scale.judge(step.context.constant, noise, Scalar(0.5), judged);
      peaks.choose_lead(this->scale, judged);
      this->aim_window(judged);
      this->scale.close_stretch(lanes);
      measure(step.context, x, step.moment(theta), lanes);
      stretch_ends = select(lanes, stretch_ends + select(searches, Wide(blocks / 2 - 1), Wide(blocks / 4)),
                            stretch_ends);
    }
  }

  // The window's second half is searched for a cycle.
  DYN_COLD void add_point(const Here& context, const Real* x, const Moment& at, const Wide& elapsed,
                          const Mask& lanes) {
    Features feature;
    this->features_of(context, x, at, feature);
    const Wide now = lesser(floor((elapsed - after_) / block_length_), Wide(blocks - 1));
    const Mask searching = lanes && now >= Wide(blocks / 2);
    const Mask begins = searching && block < Wide(blocks / 2);
    const Mask moves_on = lanes && now > block;
    if (any(moves_on)) {
      this->window.close_block(moves_on);
      this->window.close_half(begins);
      this->aim_window(moves_on);
      this->returns.start(scaled ? feature : x, begins);
      searching_since = select(begins, elapsed, searching_since);
      block = select(moves_on, now, block);
    }
    note_size(context, x, lanes);
    this->window.add(feature, this->window_directions, lanes);
    note_state(x, searching);
    Mask closes;
    if constexpr (scaled) {
      closes = this->seek_features(feature, searching && !begins);
      if (any(closes)) this->aim_cycle(closes && this->returns.laps == Real(1));
      this->watch_approach(feature, searching);
    } else {
      closes = this->seek_state(context, x, size, searching && !begins);
    }
    this->cycle.add(feature, this->cycle_directions, searching);
    closed_at = select(closes, elapsed, closed_at);
  }

  DYN_COLD void watch(const Step& step, const Real& cut, const Wide& reached, const Mask& lanes) {
    Real x[dimension];
    if constexpr (!System::has_section) {
      note_size(step.context, step.trial.start, lanes);
      Real theta;
      const Mask peaking = peaks.find(step, cut, lanes, theta);
      if (any(peaking)) {
        step.trial.at(theta, x);
        add_point(step.context, x, step.moment(theta), greater(step.elapsed(theta), after_), peaking);
      }
      const Mask searching = lanes && reached > start_of(blocks / 2);
      for (int quarter = 1; quarter <= 4 && any(searching); ++quarter) {
        step.trial.at(cut * Real(Scalar(0.25) * quarter), x);
        this->extent.add(x, x, searching);
      }
    }
    const Mask closing = lanes && reached > start_of(blocks - 1);
    if (scaled || !any(closing)) return;
    copy_where(closing && unrest < Real(0), step.trial.start, resting);
    step.trial.at(cut, x);
    unrest = select(closing, greater(this->distance(step.context, x, resting, resting), unrest), unrest);
  }

  DYN_INLINE void check_equilibrium(const Here& context, const Sample<System>& seen, const Mask& lanes) {
    Real tolerance[dimension];
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i)
      tolerance[i] =
          scaled ? Real(infinity()) : Real(Settings::tolerance()) * greater(abs(seen.value[i]), Real(1));
    if constexpr (scaled && !Settings::chosen_terms) {
      // A variable that has been zero throughout has no tolerance to be held to.
      DYN_UNROLL
      for (int i = 0; i < features; ++i) {
        const Real& own = this->scale.tolerance[i];
        tolerance[Settings::variable(i)] = select(own > Real(negligible), own, Real(infinity()));
      }
    }
    const Wide duration = block_length_ * sign(seen.at.time - start_);
    this->unsettled = this->unsettled || will_move_on<Settings>(context, seen, tolerance, duration, lanes);
  }
};

}  // namespace dyn
