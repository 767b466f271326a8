// The size of each feature on an orbit, and the tolerance that follows from it. Nothing here compares one
// feature with another or with a fixed number, so the answers are the same in any units.
#pragma once

#include "kernels/attractors/outline.hpp"
#include "kernels/orbit/replay.hpp"

namespace dyn {

// Below this, numbers lose digits and stop decaying, so they count as zero.
constexpr Scalar negligible = sizeof(Scalar) == 4 ? Scalar(1e-25) : Scalar(1e-250);

// The error that a step leaves in a value, as a share of it, with a wide margin.
template <class System>
DYN_INLINE Scalar relative_noise() {
  if constexpr (System::is_flow) {
    if constexpr (System::adaptive) return larger<Scalar>(64 * System::rtol(), 128 * epsilon);
  }
  return 128 * epsilon;
}

// The orbit is seen in stretches. A judgement compares the current one with the one before, and with all
// that came earlier.
template <class Settings>
struct Scale {
  static constexpr int features = Settings::features;
  using Features = Real[features];

  Box<features> past, last_stretch, stretch;
  Features tolerance;
  Mask vanishes[features];  // It tends to zero, so it has no size of its own.
  Mask blurred;             // A feature swings by little more than the noise of its large offset.

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    past.serialise(visit);
    last_stretch.serialise(visit);
    stretch.serialise(visit);
    visit(tolerance, vanishes, blurred);
  }

  DYN_INLINE void reset() {
    *this = {};
    past.clear(all_lanes());
    stretch.clear(all_lanes());
    fill(tolerance, Real(negligible));
  }

  DYN_INLINE void add(const Features& feature, const Mask& lanes) { stretch.add(feature, feature, lanes); }

  DYN_INLINE void close_stretch(const Mask& lanes) {
    past.add(stretch.least, stretch.most, lanes);
    last_stretch.take_where(lanes, stretch);
    stretch.clear(lanes);
  }

  // `noise` is the integrator's absolute error. A feature shrinks if its size falls below the share `decay`
  // of that in the stretch before.
  DYN_COLD void judge(const Real* constants, const Features& noise, Scalar decay, const Mask& lanes) {
    const Scalar share = Settings::tolerance();
    const Scalar noise_share = relative_noise<typename Settings::System>();
    Features circumference;
    Settings::feature_circumference(constants, nullptr, Moment{}, circumference);
    Mask unresolved = no_lanes();
    DYN_UNROLL
    for (int i = 0; i < features; ++i) {
      const Real size = stretch.size(i);
      if constexpr (!Settings::relative) {
        tolerance[i] = select(lanes, Real(share) * greater(size, Real(1)), tolerance[i]);
        continue;
      }
      const Real least = lesser(past.least[i], stretch.least[i]);
      const Real most = greater(past.most[i], stretch.most[i]);
      const Real peak = greater(abs(least), abs(most));
      // Being small beside the start is not enough: an attractor may be a million times smaller than that.
      const Real ratio = size / last_stretch.size(i);
      const Mask decays = size < Real(decay) * last_stretch.size(i) && size * ratio <= Real(share) * peak;
      // The errors of other variables make one that rests at zero jitter from side to side.
      const Mask jitters = stretch.least[i] < Real(0) && stretch.most[i] > Real(0);
      const Scalar jitter = 4 * smaller(noise_share, share);
      const Real error = greater(noise[i], select(jitters, Real(jitter), Real(128 * epsilon)) * peak);
      const Mask zero = decays || size <= greater(error, Real(negligible));
      const Real floor = Real(smaller(noise_share, share)) * size;
      const Real own = greater(Real(share) * without_offset(size, most - least), floor);
      // An angle has no zero, and its size is that of the circle.
      const bool angle = Settings::of_angle(i) != 0;
      const Real found = angle ? Real(share / 4) * circumference[i]
                               : select(zero, greater(Real(share) * peak, error), greater(own, noise[i]));
      tolerance[i] = select(lanes, greater(found, Real(negligible)), tolerance[i]);
      if (angle) continue;
      vanishes[i] = (lanes && zero) || (!lanes && vanishes[i]);
      const Real swing = stretch.swing(i);
      // Its whole range lies within 32 times the noise of its value.
      unresolved = unresolved || (!zero && swing * Real(4) > floor && most - least < floor * Real(32) &&
                                  swing * Real(2) > most - least);
    }
    blurred = (lanes && unresolved) || (!lanes && blurred);
  }

  // Whether a feature keeps moving by much more than its tolerance.
  DYN_INLINE Mask swings(int i) const {
    return stretch.swing(i) > Real(16) * tolerance[i] && stretch.swing(i) * Real(16) > last_stretch.swing(i);
  }

  DYN_INLINE Mask rests() const {
    Mask still = all_lanes();
    DYN_UNROLL
    for (int i = 0; i < features; ++i) still = still && stretch.swing(i) <= Real(2) * tolerance[i];
    return still;
  }

  DYN_INLINE void take_judgement(const Mask& lanes, const Scale& other) {
    copy_where(lanes, other.tolerance, tolerance);
    DYN_UNROLL
    for (int i = 0; i < features; ++i) vanishes[i] = (lanes && other.vanishes[i]) || (!lanes && vanishes[i]);
    blurred = (lanes && other.blurred) || (!lanes && blurred);
  }

  // What each feature counts as one, to make it comparable with the others: its swing in the box, unless that
  // is mere noise.
  DYN_INLINE void spans(const Box<features>& box, Features& span) const {
    DYN_UNROLL
    for (int i = 0; i < features; ++i) span[i] = greater(box.swing(i), Real(64) * tolerance[i]);
  }

  // The largest difference, in tolerances.
  DYN_INLINE Real distance(const Features& a, const Features& b) const {
    Real most = Real(0);
    // Most cycles come to repeat exactly, and a GPU takes long to divide 0.
    Mask differs = no_lanes();
    DYN_UNROLL
    for (int i = 0; i < features; ++i) differs = either(differs, a[i] - b[i] != Real(0));
    if (!any(differs)) return most;
    DYN_UNROLL
    for (int i = 0; i < features; ++i) most = max(abs(a[i] - b[i]) / tolerance[i], most);
    return most;
  }

 private:
  // A feature that has stayed in a narrow range far from zero is as large as that range. The size falls in
  // big steps, so that most orbits of an attractor get the same one, and share their cells.
  static DYN_INLINE Real without_offset(Real size, const Real& range) {
    const Real enough = greater(Real(16) * range, Real(epsilon) * size);
    DYN_ROLLED
    for (int round = 0; round < 20 && any(size > enough); ++round)
      size = select(size > enough, size * Real(0.125), size);
    return size;
  }
};

}  // namespace dyn
