// The grid of an automatic bandcount. A first pass surveys each axis, and the grid is fitted to what it
// found.
#pragma once

#include "kernels/analyses/extent.hpp"
#include "kernels/attractors/scale.hpp"

namespace dyn {

struct FrameKeys : GridKeys {
  DYN_KEY(Sizes, is_angle);  // for each axis
  DYN_KEY(Terms, circumference);
  DYN_KEY(Offset, survey);
  DYN_KEY(Counts, bins_for);  // the bins on each axis, by the number of axes along which the states spread
};

// Whether a state lies within the ranges that the user gave.
template <class Settings>
DYN_INLINE Mask within_ranges(const Real* value) {
  Mask inside = all_lanes();
  DYN_UNROLL
  for (int i = 0; i < Settings::rank; ++i) {
    const Real& x = value[Settings::observable(i)];
    if (!Settings::fitted(i))
      inside = both(inside, both(x >= Real(Settings::from(i)), x < Real(Settings::to(i))));
  }
  return inside;
}

// Finds the extent, and for each axis its noise: the distance within which two values are the same. The
// accumulator `survey` holds each axis's noise and circumference.
template <class Settings>
struct BandSurvey : GridExtent<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr int rank = Settings::rank;
  static constexpr Hooks hooks = GridExtent<Settings>::hooks | Hook::set_course | Hook::follow | Hook::glide;

  // Of the measured orbit, and of what came before. A flow's go beyond its points: a variable that is zero on
  // the section has errors in proportion to its swing elsewhere.
  Box<rank> measured, early;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    GridExtent<Settings>::serialise(visit);
    measured.serialise(visit);
    early.serialise(visit);
  }

  DYN_COLD void reset(const Here& context) {
    GridExtent<Settings>::reset(context);
    measured = early = {};
    measured.clear(all_lanes());
    early.clear(all_lanes());
    if constexpr (!System::is_flow) {
      replay_start(context,
                   [&](const auto& x, const Moment& at) { add(Seen(context, x, at), early, all_lanes()); });
    }
  }

  DYN_INLINE void observe(const Here& context, const Seen& seen, const Mask& live) {
    GridExtent<Settings>::observe(context, seen, both(live, within_ranges<Settings>(seen.value)));
    add(seen, measured, live);
  }
  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live, const Wide&) {
    observe(context, seen, live);
  }

  template <class Course>
  DYN_INLINE void set_course(const Course&, const Wide& after) {
    after_ = after;
  }
  template <class Step>
  DYN_INLINE void follow(const Step& step, const Real&, const Wide&, const Mask& lanes) {
    const Seen seen(step.context, step.trial.start, step.moment(Real(0)));
    add(seen, early, lanes);
    add(seen, measured, both(lanes, step.from >= after_));
  }
  template <class Step>
  DYN_INLINE void glide(const Step& step) {
    follow(step, Real(1), after_, all_lanes());
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    if (!outcome.whole) return;
    GridExtent<Settings>::finish(context, index, outcome);
    const double step_noise = relative_noise<System>();
    Real circumference[rank];
    Settings::circumference(context.constant, nullptr, Moment{}, circumference);
    u64* survey = context.bundle[index] + Settings::survey();
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      const double full = lane(circumference[i], index);
      const double size = larger<double>(lane(measured.size(i), index), full);
      double noise = larger<double>(step_noise, jitter()) * size;
      if (System::is_flow) noise += interpolation * lane(measured.swing(i), index);
      // A variable that has decayed to the noise of its start has nothing else left.
      if (size <= step_noise * lane(early.size(i), index)) noise = 2 * size;
      merge_max(survey + 2 * i,
                ordered_key(noise < infinity() ? larger<double>(noise, negligible) : negligible));
      merge_max(survey + 2 * i + 1, ordered_key(full));
    }
  }

 private:
  // Rounding errors pile up around a weakly stable cycle, and can keep up a small one of their own. The
  // longer the orbit, the weaker the cycles that it can reach.
  static DYN_INLINE double jitter() {
    const auto steps = static_cast<double>(System::steps());
    return epsilon * (sizeof(Scalar) == 4 ? larger(smaller(steps / 16, 2048.0), 256.0)
                                          : larger(smaller(steps / 2, 1e7), 4096.0));
  }

  // How far a flow's points scatter, as a share of the swing, because they fall between steps.
  static constexpr double interpolation = sizeof(Scalar) == 4 ? 1e-4 : 1e-5;

  Wide after_;

  static DYN_INLINE void add(const Seen& seen, Box<rank>& box, const Mask& lanes) {
    Real value[rank];
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) value[i] = seen.value[Settings::observable(i)];
    box.add(value, value, lanes);
  }
};

// One bundle's grid. Axes along which nothing but noise happens get one bin, which leaves more for the
// others.
template <class Settings>
struct Frame {
  static constexpr int rank = Settings::rank;

  double from[rank], width[rank], noise[rank];
  double circumference[rank];  // of an angle that spreads over its circle, so that the axis wraps; else 0
  u32 bins[rank];

  DYN_INLINE explicit Frame(const u64* words) {
    int spread = 0;
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      const auto read = [&](u64 at) { return words[at] == 0 ? 0 : from_ordered_key(words[at]); };
      from[i] = -read(Settings::extent() + 2 * i);
      width[i] = read(Settings::extent() + 2 * i + 1) - from[i];
      noise[i] = larger<double>(read(Settings::survey() + 2 * i), negligible);
      const double full = read(Settings::survey() + 2 * i + 1);
      const bool whole_circle = Settings::fitted(i) || Settings::width(i) >= 0.999 * full;
      circumference[i] = whole_circle && width[i] > full / 2 ? full : 0;
      if (circumference[i] > 0) from[i] = 0, width[i] = full;
      if (!(width[i] >= 0)) from[i] = width[i] = 0;
      width[i] = larger(width[i], noise[i]);
      spread += width[i] >= 4 * noise[i] ? 1 : 0;
    }
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      const auto most = static_cast<double>(Settings::bins_for(spread));
      bins[i] = static_cast<u32>(larger(smaller(width[i] / (2 * noise[i]), most), 1.0));
    }
  }
};

}  // namespace dyn
