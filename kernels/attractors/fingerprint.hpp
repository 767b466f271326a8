// Decides what an orbit has come to, and enters it in its bundle's catalogue.
#pragma once

#include "kernels/attractors/labels.hpp"
#include "kernels/attractors/returns.hpp"
#include "kernels/attractors/scale.hpp"

namespace dyn {

struct FingerprintKeys : LabelKeys {
  DYN_KEY(Terms, feature);
  DYN_KEY(Terms, feature_circumference);  // of the angle that a feature comes from, or 0
  DYN_KEY(Sizes, of_angle);
  DYN_KEY(Sizes, variable);      // that a feature comes from; -1 for a recorded term
  DYN_KEY(Flag, records);        // some feature is a recorded term
  DYN_KEY(Terms, feature_rate);  // of a flow that `records`
  DYN_KEY(Flag, has_derivatives);
  DYN_KEY(Flag, relative);  // the tolerance is automatic
  DYN_KEY(Rounded, tolerance);
  DYN_KEY(Rounded, per_tolerance);
  DYN_KEY(Number, exact_tolerance);
  DYN_KEY(Number, resolution);
  DYN_KEY(Rounded, longest_lap);  // of a cycle, in points
};

// What an orbit is if it has settled.
struct Verdict {
  AttractorKind kind;
  u32 period;
  double period_time;
  double points;  // in the window
};

// An orbit is compared in one of two ways. If `Settings::scaled`, its features are measured against their own
// sizes on the orbit. Otherwise whole states are compared, with a tolerance that is absolute up to a size
// of 1.
template <class Settings>
struct Fingerprint : Labels<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int dimension = System::dimension;
  static constexpr int features = Settings::features;
  static constexpr bool scaled = Settings::scaled;
  using Features = Real[features];
  using State = Real[dimension];
  using Directions = Either<scaled, ScaledDirections<features>, FixedDirections>;

  Window<features> window;
  // Of the window's end, in which a cycle is sought.
  Returns<scaled ? features : dimension> returns;
  Outline<features> cycle;
  Box<dimension> extent;
  State last;
  Mask unsettled;  // whatever else it seems to be
  Directions window_directions, cycle_directions;
  Either<scaled, Scale<Settings>, Absent> scale;
  Either<scaled, Approach<features>, Absent> approach;
  Features per_span;  // one over the window's spans

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    window.serialise(visit);
    returns.serialise(visit);
    cycle.serialise(visit);
    extent.serialise(visit);
    visit(last, unsettled);
    window_directions.serialise(visit);
    cycle_directions.serialise(visit);
    scale.serialise(visit);
    approach.serialise(visit);
    if constexpr (scaled) visit(per_span);
  }

  DYN_INLINE void reset(const Here&) {
    window.reset();
    returns = {};
    cycle = {};
    cycle.clear(all_lanes());
    extent = {};
    extent.clear(all_lanes());
    fill(last, Real(0));
    unsettled = no_lanes();
    window_directions = cycle_directions = {};
    approach = {};
    fill(per_span, Real(0));
    if constexpr (scaled) scale.reset();
  }

 protected:
  static DYN_INLINE void features_of(const Here& context, const Real* x, const Moment& at,
                                     Features& feature) {
    Settings::feature(context.constant, x, at, feature);
  }

  // Between whole states, in tolerances, which are relative for variables whose `size` is over 1.
  static DYN_INLINE Real distance(const Here& context, const Real* x, const State& from, const State& size) {
    State apart;
    difference(context, x, from, apart);
    Real most = Real(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i)
      most =
          greater(abs(apart[i]) * (Real(Settings::per_tolerance()) / greater(abs(size[i]), Real(1))), most);
    return most;
  }

  // These take the next point in the search for a cycle, and return the lanes in which a lap has closed.
  DYN_INLINE Mask seek_state(const Here& context, const Real* x, const State& size, const Mask& lanes) {
    State offset;
    difference(context, x, returns.reference, offset);
    const Mask far = abs(offset[0]) > Real(2 * Settings::tolerance()) * greater(abs(size[0]), Real(1));
    const auto apart = [&] { return distance(context, x, returns.reference, size); };
    return returns.add(far, apart, Settings::longest_lap(), lanes);
  }
  DYN_INLINE Mask seek_features(const Features& feature, const Mask& lanes) {
    const Mask far = abs(feature[0] - returns.reference[0]) > Real(2) * scale.tolerance[0];
    const auto apart = [&] { return scale.distance(feature, returns.reference); };
    return returns.add(far, apart, Settings::longest_lap(), lanes);
  }

  DYN_INLINE void watch_approach(const Features& feature, const Mask& lanes) {
    const Mask no_cycle = both(lanes, returns.laps <= Real(0));
    if (any(no_cycle)) approach.add(feature, per_span, no_cycle);
  }

  // Turns the window's directions to the extent that it has shown so far.
  DYN_COLD void aim_window(const Mask& lanes) {
    if constexpr (scaled) {
      Box<features> seen = window.half;
      seen.add(window.earlier_half.least, window.earlier_half.most, lanes);
      Features span;
      scale.spans(seen, span);
      window_directions.aim(span, lanes);
      window.outline.turn_to(window_directions, lanes);
      DYN_UNROLL
      for (int i = 0; i < features; ++i) per_span[i] = select(lanes, Real(1) / span[i], per_span[i]);
    }
  }

  // All orbits on a cycle must look in the same directions, so the scale's stretch must hold a whole lap, and
  // nothing of the way there.
  DYN_INLINE void aim_cycle(const Mask& lanes) {
    Features span;
    scale.spans(scale.stretch, span);
    cycle_directions.aim(span, lanes);
    cycle.clear(lanes);
  }

  // `feature_size` is needed only without a scale.
  DYN_INLINE void enter(const Here& context, int index, Outcome& outcome, const Verdict& verdict,
                        const double (&feature_size)[features]) {
    u64& key = *context.template result<u64>(Settings::key_result, index);
    key = outcome.whole ? -label_unsettled : -label_diverged;
    if (!outcome.whole) return;
    const bool aperiodic = verdict.kind == kind_aperiodic;
    double size[features], tolerance[features];
    bool vanishes[features];
    DYN_UNROLL
    for (int i = 0; i < features; ++i) {
      if constexpr (scaled) {
        tolerance[i] = lane(scale.tolerance[i], index);
        // A feature that comes in bursts may only have paused.
        const bool back = aperiodic && lane(window.half.size(i), index) > 64 * tolerance[i];
        vanishes[i] = is_set(scale.vanishes[i], index) && !back;
      } else {
        tolerance[i] = Settings::exact_tolerance() * larger(feature_size[i], 1.0);
        vanishes[i] = false;
      }
    }
    Motion motion = aperiodic ? motion_of(index, tolerance, size) : Motion::settled;
    if constexpr (scaled) {
      if (is_set(scale.blurred, index)) outcome.doubts |= bit_of(doubt_large_offset);
      if (aperiodic && motion == Motion::settled && is_set(approach.closing_in(), index))
        motion = Motion::wanders;
      if (motion == Motion::wanders) merge_sum(context.bundle[index] + Settings::wanderers(), 1ULL);
    }
    if (motion != Motion::settled || is_set(unsettled, index)) return;

    const double share = aperiodic ? vagueness(index, verdict.points, tolerance, size) : 0;
    DYN_UNROLL
    for (int i = 0; i < features; ++i) {
      size[i] = vanishes[i] ? side_at_zero(tolerance[i])
                            : power_of_two_above(larger(4 * tolerance[i], aperiodic ? share * size[i] : 0));
    }
    const Catalogue catalogue = Labels<Settings>::catalogue_in(context.bundle[index]);
    constexpr int count = Outline<features>::count;
    double points[2 * count][features];
    DYN_UNROLL
    for (int k = 0; k < count; ++k) {
      DYN_UNROLL
      for (int i = 0; i < features; ++i) {
        points[k][i] = aperiodic ? lane(window.outline.point[k][i], index) : lane(cycle.point[k][i], index);
        points[count + k][i] = lane(window.earlier_outline.point[k][i], index);
      }
    }
    u32 home = Catalogue::no_slot;
    DYN_ROLLED
    for (int k = 0; k < (aperiodic ? 2 * count : count); ++k) {
      double centre[Settings::coordinates];
      for (int i = 0; i < features; ++i)
        centre[i] = (vanishes[i] ? 0.5 : scalar::floor(points[k][i] / size[i]) + 0.5) * size[i];
      // Two attractors side by side nearly meet, but with points that are outermost in different directions.
      // As a last coordinate, the direction keeps their cells from touching.
      if constexpr (scaled) centre[features] = aperiodic ? 4 * (k % count) + 0.5 : 0.5;
      const u64 cell = catalogue.key_of(centre, aperiodic);
      const u32 slot = catalogue.find(cell, centre);
      if (k == 0) key = cell, home = slot;
      catalogue.join(home, slot);
    }
    if (home == Catalogue::no_slot) return;

    double point[dimension];
    u64 sides[2 * dimension];
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      point[i] = lane(last[i], index);
      sides[2 * i] = ordered_key(-lane(extent.least[i], index));
      sides[2 * i + 1] = ordered_key(lane(extent.most[i], index));
    }
    const Entry orbit{.key = 0,
                      .parent = 0,
                      .spare = 0,
                      .shadow = 0,
                      .orbits = 1,
                      .first = ~context.point[index],
                      .period = ~u64{verdict.period},
                      .time = ~bit_cast<u64>(verdict.period_time),
                      .kind = verdict.kind};
    catalogue.add(catalogue[home], orbit, point, sides);
  }

 private:
  enum class Motion { settled, drifts, wanders };

  static DYN_INLINE double power_of_two_above(double value) {
    return bit_cast<double>((bit_cast<u64>(value) + (1ULL << 52) - 1) & 0x7ffULL << 52);
  }

  // A feature that vanishes is entered as zero. Its cell need only reach those of orbits that began there and
  // have nothing but noise to show. Sides are powers of 16, so that few different cells are made.
  static DYN_INLINE double side_at_zero(double tolerance) {
    const double noise =
        tolerance * smaller<double>(relative_noise<System>() / Settings::exact_tolerance(), 1);
    return bit_cast<double>(bit_cast<u64>(noise) & 0x7fcULL << 52);
  }

  // An aperiodic orbit drifts if a side of its extent has moved the same way in every block, and wanders if
  // a side differs by over 40% between its halves. An orbit with points in fewer than ten of the twelve
  // blocks counts as drifting. `size` becomes the extent.
  DYN_INLINE Motion motion_of(int index, const double (&tolerance)[features],
                              double (&size)[features]) const {
    const double closed = lane(window.closed, index);
    bool drifts = closed < Window<features>::blocks - 2;
    bool wanders = false;
    DYN_UNROLL
    for (int i = 0; i < features; ++i) {
      size[i] = larger<double>(lane(window.earlier_half.most[i], index), lane(window.half.most[i], index)) -
                smaller<double>(lane(window.earlier_half.least[i], index), lane(window.half.least[i], index));
      DYN_UNROLL
      for (int side = 0; side < 2; ++side) {
        const double moved = move_of_side(index, i, side);
        const bool steadily = scalar::abs(lane(window.trend[2 * i + side], index)) == closed - 1;
        drifts = drifts || !(moved < infinity()) || (steadily && moved > tolerance[i] / 16);
        wanders = wanders || moved > larger(0.4 * size[i], tolerance[i]);
      }
    }
    return drifts ? Motion::drifts : wanders ? Motion::wanders : Motion::settled;
  }

  // From the window's first half to its second.
  DYN_INLINE double move_of_side(int index, int i, int side) const {
    const double before = lane(side == 0 ? window.earlier_half.least[i] : window.earlier_half.most[i], index);
    return scalar::abs(lane(side == 0 ? window.half.least[i] : window.half.most[i], index) - before);
  }

  // The share of its extent by which the halves of the window disagree on an aperiodic orbit's outermost
  // points. Its cells are that wide.
  DYN_INLINE double vagueness(int index, double points, const double (&tolerance)[features],
                              const double (&size)[features]) const {
    // Where two parts of an attractor reach about equally far, a direction disagrees by any amount. So the
    // better half of the directions count. Among few points, they can also agree by luck.
    double least = infinity(), second = infinity();
    DYN_UNROLL
    for (int k = 0; k < Outline<features>::count; ++k) {
      double scatter = 0;
      DYN_UNROLL
      for (int i = 0; i < features; ++i) {
        const double place = lane(window.outline.point[k][i], index);
        const double apart = scalar::abs(place - lane(window.earlier_outline.point[k][i], index));
        scatter = larger(scatter, apart / larger(size[i], 64 * tolerance[i]));
      }
      second = smaller(second, larger(least, scatter));
      least = smaller(least, scatter);
    }
    // Sides are rounded up to powers of two, and neighbours touch, so points that are `resolution` apart need
    // cells of a quarter of that. Such cells would flood the catalogue unless the outline is sharp all round.
    double blur = Settings::resolution() / 4;
    DYN_UNROLL
    for (int i = 0; i < 2 * features; ++i)
      blur = larger(blur, move_of_side(index, i / 2, i % 2) / larger(size[i / 2], 64 * tolerance[i / 2]));
    return larger(smaller(larger(features == 1 ? least : second, 4 / points), 0.25),
                  smaller<double>(blur, Settings::resolution()));
  }
};

}  // namespace dyn
