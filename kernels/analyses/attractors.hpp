// The attractor that a map's orbit has reached. The window and the search for a cycle both end with the
// orbit. With a scale, the search has a lead-in from `begin` on, in which the features' sizes are measured.
#pragma once

#include "kernels/analyses/lap.hpp"
#include "kernels/attractors/fingerprint.hpp"
#include "kernels/attractors/stability.hpp"

namespace dyn {

struct MapAttractorKeys : FingerprintKeys {
  DYN_KEY(Count, window);
  DYN_KEY(Count, longest);
  // Steps.
  DYN_KEY(Count, window_from);
  DYN_KEY(Count, middle_of_lead_in);
  DYN_KEY(Count, search_from);
  DYN_KEY(Count, last_lap_from);
};

template <class Settings>
struct Attractors : Fingerprint<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Features = typename Fingerprint<Settings>::Features;
  using Settings::window_from, Settings::middle_of_lead_in, Settings::search_from, Settings::last_lap_from;
  static constexpr Hooks hooks = observer | Hook::open | Hook::before_step | Hook::next_mark | Hook::mark |
                                 Hook::longest_skip | Hook::conclude | Hook::finish_bundle | Hook::label |
                                 when(Settings::scaled, Hook::stage_after) | Hook::bulky;

  // An orbit that repeats so soon will be found to be a cycle, and then the window does not count.
  static DYN_INLINE u32 longest_skip() { return static_cast<u32>(Settings::longest()); }

  enum Stage { lead_in, search, last_lap };
  static DYN_INLINE int stage_after(u64 step) {
    return step < search_from() ? lead_in : step < last_lap_from() ? search : last_lap;
  }

  DYN_COLD void reset(const Here& context) {
    Fingerprint<Settings>::reset(context);
    if constexpr (Settings::scaled) {
      replay_start(context, [&](const Real* x, const Moment& at) {
        Features feature;
        this->features_of(context, x, at, feature);
        this->scale.add(feature, all_lanes());
      });
      judge(context);
      this->aim_window(all_lanes());
    }
  }

  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    const Mask fresh = Measuring ? not_yet_round() : all_lanes();
    if (!any(fresh)) return;
    Features feature;
    this->features_of(context, x, at, feature);
    this->window.add(feature, this->window_directions, known_live(fresh));
  }

  static DYN_INLINE u64 next_mark(u64 step) {
    u64 next = end_of_block(
        step < window_from() ? 1 : (blocks * (step - window_from()) + blocks - 1) / Settings::window() + 1);
    if constexpr (Settings::scaled) {
      const u64 others[] = {window_from(), middle_of_lead_in(), search_from(), last_lap_from()};
      for (const u64 other : others) next = other > step ? smaller(next, other) : next;
    }
    return next;
  }

  DYN_COLD void mark(const Here& context, u64 step, const Mask&) {
    if constexpr (Settings::scaled) {
      if (step == window_from()) this->window.reset();
      if (step == middle_of_lead_in()) this->scale.close_stretch(all_lanes());
      if (step == search_from()) judge(context);
      if (step == last_lap_from()) this->aim_cycle(all_lanes());
    }
    if (step > window_from() &&
        step == end_of_block((blocks * (step - window_from()) + blocks - 1) / Settings::window())) {
      this->window.close_block(all_lanes());
      if (step == end_of_block(blocks / 2)) this->window.close_half(all_lanes());
      this->aim_window(all_lanes());
    }
  }

  DYN_INLINE void open(const Here& context, const Sample<System>& seen) {
    if constexpr (Settings::scaled) {
      this->features_of(context, seen.value, seen.at, this->returns.reference);
    } else {
      this->returns.start(seen.value, all_lanes());
    }
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask&) {
    Features feature;
    this->features_of(context, seen.value, seen.at, feature);
    const Mask fresh = not_yet_round();
    if constexpr (Settings::scaled) {
      if (seen.at.stage != last_lap) {
        if (any(fresh)) this->scale.add(feature, known_live(fresh));
        if (seen.at.stage == lead_in) return copy(feature, this->returns.reference);
      } else {
        this->cycle.add(feature, this->cycle_directions, all_lanes());
        this->watch_approach(feature, all_lanes());
      }
      this->seek_features(feature, all_lanes());
    } else {
      this->cycle.add(feature, this->cycle_directions, all_lanes());
      this->seek_state(context, seen.value, this->returns.reference, all_lanes());
    }
    if (any(fresh)) this->extent.add(seen.value, seen.value, known_live(fresh));
  }

  DYN_COLD void conclude(const Here& context, const Real* x, const Mask& lanes) {
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i) this->last[i] = x[i];
    if constexpr (Settings::has_derivatives) check_cycle(context, x, lanes);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const auto period = static_cast<u32>(outcome.whole ? lane(this->returns.period(), index) : 0);
    double size[Settings::features];
    DYN_UNROLL
    for (int i = 0; i < Settings::features; ++i) {
      size[i] = larger(scalar::abs(lane(this->cycle.point[0][i], index)),
                       scalar::abs(lane(this->cycle.point[1][i], index)));
    }
    this->enter(
        context, index, outcome,
        {period != 0 ? kind_cycle : kind_aperiodic, period, 0, static_cast<double>(Settings::window())},
        size);
  }

 private:
  static constexpr u64 blocks = Window<Settings::features>::blocks;

  static DYN_INLINE u64 end_of_block(u64 number) {
    return window_from() + number * Settings::window() / blocks;
  }

  // Once the whole state has come back exactly, the orbit is a cycle, and further laps add nothing to its
  // extent.
  DYN_INLINE Mask not_yet_round() const {
    return System::autonomous && !Settings::chosen_terms ? this->returns.exact == Real(0) : all_lanes();
  }

  // A feature that has decayed to its tolerance has shrunk at least e^9 times over the orbit. Half that rate
  // is asked of it over half the lead-in.
  DYN_INLINE void judge(const Here& context) {
    const double rate =
        4 * static_cast<double>(search_from() - middle_of_lead_in()) / static_cast<double>(System::steps());
    Features noise;
    fill(noise, Real(0));
    const Mask seen = this->scale.stretch.swing(0) >= Real(0);
    this->scale.judge(context.constant, noise, Scalar(1 - smaller(rate, 0.5)), seen);
    this->scale.close_stretch(seen);
  }

  // An unstable cycle is no attractor, and a weakly stable one can be far from an orbit that hardly moves.
  DYN_INLINE void check_cycle(const Here& context, const Real* x, const Mask& lanes) {
    constexpr int dimension = System::dimension;
    const Real period = select(lanes, this->returns.period(), Real(0));
    Lap<Settings> lap;
    lap.take(context, x, period);
    // Chosen terms can repeat while the state does not, and then the lap's multiplier says nothing.
    Mask closed = period > Real(0);
    for (int i = 0; i < dimension && Settings::chosen_terms; ++i)
      closed = closed && abs(lap.end[i] - x[i]) <= Real(16 * epsilon) * abs(x[i]);
    for_each_lane(closed, [&](int index) {
      Matrix<dimension> derivative = lap.matrix(index);
      balance(derivative);
      for (int i = 0; i < dimension * dimension; ++i)
        set_lane(lap.columns[i / dimension][i % dimension], index,
                 derivative.at[i % dimension][i / dimension]);
      const Multiplier multiplier = lap.multiplier(index, lane(period, index));
      const double approach = lane(this->returns.laps, index) * (1 - multiplier.value);
      const bool far =
          lane(this->returns.gap, index) > larger(2 * approach, 2048 * epsilon / Settings::exact_tolerance());
      if (multiplier.unstable() || far) this->unsettled = this->unsettled || mask_of(1ULL << index);
    });
  }
};

}  // namespace dyn
