// The mean number of turns that an angle makes in a step or in unit time, and the ratio p/q at which it is
// locked. Angles are counted in turns throughout.
#pragma once

#include "kernels/flow/surfaces.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct WindingKeys {
  DYN_KEY(Flag, around);  // the angle is that of a point in a plane
  // That point. Otherwise the angle and the size of its turn, and on a map its next value before it wraps.
  DYN_KEY(Terms, angle);
  DYN_KEY(Size, pieces);  // of a flow's step, in each of which a point is taken to go the short way round
  DYN_KEY(Number, longest_lap);
  DYN_KEY(Number, tolerance);
  DYN_KEY(Result, winding_result);
  DYN_KEY(Result, winding_p_result);
  DYN_KEY(Result, winding_q_result);
};

// Watches a sequence of angles for laps: q points, after which the angle is back, p whole turns on.
template <class Settings>
struct Laps {
  Wide start;   // the angle at which the present lap began
  Wide points;  // since then
  Wide turns, length;
  Wide in_a_row;  // the laps that had those turns and that length

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(start, points, turns, length, in_a_row);
  }
  DYN_INLINE void reset() {
    start = not_a_number();
    points = turns = length = in_a_row = 0.0;
  }

  DYN_INLINE void show(const Wide& angle, const Mask& lanes) {
    points = select(lanes, points + Wide(1.0), points);
    const Wide whole = floor(angle - start + Wide(0.5));
    const Mask back = abs(angle - start - whole) <= Wide(Settings::tolerance());
    // Once a lap is known, only its own length counts.
    const Mask known = in_a_row > Wide(0.0);
    const Mask closes = lanes && back && (!known || (points == length && whole == turns));
    const Mask overdue = points >= select(known, length, Wide(Settings::longest_lap())) || is_nan(start);
    const Mask ends = closes || (lanes && overdue);
    in_a_row = select(closes, in_a_row + Wide(1.0), select(ends, Wide(0.0), in_a_row));
    turns = select(closes, whole, turns);
    length = select(closes, points, length);
    start = select(ends, angle, start);
    points = select(ends, Wide(0.0), points);
  }
};

// A plain mean of the angle's advances would be off by up to a turn over the whole length. So they are
// weighted with a bell that vanishes at both ends, which for regular motion makes the error fall with the
// cube of the length.
template <class Settings>
struct WindingBase : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;

  Wide lifted;  // the turns so far
  Wide weighted_turns, weighted_length;
  Wide latest;  // the angle as it was last seen
  Laps<Settings> laps;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(lifted, weighted_turns, weighted_length, latest);
    laps.serialise(visit);
  }
  DYN_INLINE void reset(const Here&) {
    lifted = weighted_turns = weighted_length = latest = 0.0;
    laps.reset();
  }

 protected:
  static DYN_INLINE Wide angle_at(const Here& context, const Real* x, const Moment& at) {
    Real terms[3];
    Settings::angle(context.constant, x, at, terms);
    if constexpr (Settings::around) return widen(atan2(terms[1], terms[0])) * Wide(0.15915494309189535);
    return widen(terms[0]) / widen(terms[1]);
  }

  static DYN_INLINE Wide short_way(const Wide& turns) { return turns + floor(Wide(0.5) - turns); }

  // `place` is the share of the measured orbit that lies before the middle of this piece.
  DYN_INLINE void add(const Wide& turns, const Wide& length, const Wide& place, const Mask& lanes) {
    const Wide bell = fma(-place, place, place);
    lifted = select(lanes, lifted + turns, lifted);
    weighted_turns = select(lanes, fma(bell * bell, turns, weighted_turns), weighted_turns);
    weighted_length = select(lanes, fma(bell * bell, length, weighted_length), weighted_length);
  }

  DYN_INLINE double mean_rate(int index) const {
    return lane(weighted_turns, index) / lane(weighted_length, index);
  }

  // In lowest terms; q is 0 if there is none.
  struct Ratio {
    i64 p;
    i64 q;
  };

  // An orbit can linger near a cycle between two slips. So the last laps must also explain the `turns` that
  // it made in all its `points`, to within half the distance between a cycle's points. A flow's measured time
  // need not hold whole laps, which may put it off by one more.
  DYN_INLINE Ratio ratio_of(int index, double turns, double points) const {
    const double p = lane(laps.turns, index);
    const double q = lane(laps.length, index);
    const double slack = 0.5 + (System::is_flow ? scalar::abs(p) * q : 0);
    const bool locked = lane(laps.in_a_row, index) >= 2 && scalar::abs(p) < 0x1p31 &&
                        scalar::abs(turns * q - points * p) <= slack;
    if (!locked) return {0, 0};
    auto divisor = static_cast<i64>(q);
    for (auto rest = static_cast<i64>(scalar::abs(p)); rest != 0; exchange(divisor, rest)) divisor %= rest;
    return {static_cast<i64>(p) / divisor, static_cast<i64>(q) / divisor};
  }

  static DYN_INLINE void store(const Here& context, int index, const Outcome& outcome, double rate,
                               const Ratio& ratio) {
    *context.template result<Scalar>(Settings::winding_result, index) = outcome.stored(rate);
    *context.template result<i32>(Settings::winding_p_result, index) =
        outcome.whole ? static_cast<i32>(ratio.p) : 0;
    *context.template result<i32>(Settings::winding_q_result, index) =
        outcome.whole ? static_cast<i32>(ratio.q) : 0;
  }
};

template <class Settings>
struct Winding : WindingBase<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr Hooks hooks = keeps_state | Hook::finish |
                                 when(Settings::around, Hook::open | Hook::observe) |
                                 when(!Settings::around, Hook::before_step);

  // The equation tells how far the angle goes, which may be many turns.
  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    if constexpr (Measuring) {
      Real terms[3];
      Settings::angle(context.constant, x, at, terms);
      add_step((widen(terms[2]) - widen(terms[0])) * (Wide(1.0) / widen(terms[1])), at.step);
    }
  }

  DYN_INLINE void open(const Here& context, const Sample<System>& seen) {
    this->latest = this->angle_at(context, seen.value, seen.at);
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask&) {
    const Wide before = this->latest;
    open(context, seen);
    add_step(this->short_way(this->latest - before), seen.at.step - 1);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const double rate = this->mean_rate(index);
    const auto ratio = this->ratio_of(index, rate * measured(), measured());
    this->store(context, index, outcome,
                ratio.q != 0 ? static_cast<double>(ratio.p) / static_cast<double>(ratio.q) : rate, ratio);
  }

 private:
  static DYN_INLINE double measured() { return static_cast<double>(System::steps() - Settings::begin()); }

  DYN_INLINE void add_step(const Wide& turns, u64 from_step) {
    const auto taken = static_cast<double>(from_step - Settings::begin());
    this->add(turns, Wide(1.0), Wide((taken + 0.5) * (1 / measured())), all_lanes());
    // Only the last steps are searched for laps. The turns count anew from there, which keeps their digits.
    if (taken + 4 * Settings::longest_lap() < measured()) {
      this->lifted = 0.0;
    } else {
      this->laps.show(this->lifted, all_lanes());
    }
  }
};

// A flow's laps are counted in the points of its section. Without any, only rest is a ratio: 0/1.
template <class Settings>
struct FlowWinding : WindingBase<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Base = WindingBase<Settings>;
  static constexpr Hooks hooks = follower | Hook::set_course | when(!Settings::around, Hook::cross) |
                                 when(System::has_section, Hook::observe);

  Wide crossings;
  Wide resting_at, resting_since;
  Mask begun;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Base::serialise(visit);
    visit(crossings, resting_at, resting_since, begun);
  }
  DYN_INLINE void reset(const Here& context) {
    Base::reset(context);
    crossings = resting_at = resting_since = 0.0;
    begun = no_lanes();
  }

  DYN_INLINE void set_course(const Course& course, const Wide& after) {
    duration_ = course.length - after;
    heading_ = course.heading;
    first_time_ = course.time(after);
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const { return elapsed < after; }

  DYN_INLINE void follow(const FlowStep<System>& step, const Real& cut, const Wide& after,
                         const Mask& accepted) {
    const Wide from = greater(step.from, after);
    const Wide length = step.elapsed(cut) - from;
    const Mask lanes = accepted && length > Wide(0.0);
    if (!any(lanes)) return;
    const auto angle = [&](const Real& theta) {
      Real x[System::dimension];
      step.trial.at(theta, x);
      return this->angle_at(step.context, x, step.moment(theta));
    };
    const Real first = step.theta_of(after);
    const Mask starts = Settings::around ? lanes && !begun : lanes;
    if (any(starts)) this->latest = select(starts, angle(first), this->latest);
    begun = begun || lanes;

    Wide turns = 0.0;
    DYN_ROLLED
    for (int piece = 1; piece <= Settings::pieces; ++piece) {
      const Real share = static_cast<Scalar>(piece) / Settings::pieces;
      const Wide now = angle(piece == Settings::pieces ? cut : fma(share, cut - first, first));
      turns = turns + advance_to(now);
      this->latest = select(lanes, now, this->latest);
    }
    this->add(turns, length, (fma(Wide(0.5), length, from) - after) / duration_, lanes);

    const Mask moved = lanes && !(abs(this->lifted - resting_at) <= Wide(Settings::tolerance()));
    resting_at = select(moved, this->lifted, resting_at);
    resting_since = select(moved, from + length - after, resting_since);
  }

  // An event that sets the angle moves it the short way round. A wrap does not move it.
  DYN_INLINE void cross(const Jump<System>& jump) {
    const Mask lanes = jump.lanes && begun;
    const Wide kick = this->angle_at(jump.context, jump.landed, jump.at) - this->latest;
    this->add(this->short_way(kick), Wide(0.0), abs(jump.at.time - first_time_) / duration_, lanes);
    this->latest = select(lanes, this->angle_at(jump.context, jump.after, jump.at), this->latest);
  }

  // The point lies within the step that follow() is about to be shown.
  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& lanes) {
    crossings = select(lanes, crossings + Wide(1.0), crossings);
    this->laps.show(this->lifted + advance_to(this->angle_at(context, seen.value, seen.at)), lanes && begun);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const double rate = this->mean_rate(index);
    const double turns = rate * lane(duration_, index);
    const bool rests =
        lane(resting_since, index) <= 0.75 * lane(duration_, index) && scalar::abs(turns) <= 0.5;
    auto ratio = rests ? typename Base::Ratio{0, 1} : this->ratio_of(index, turns, lane(crossings, index));
    const int heading = lane(heading_, index) < 0 ? -1 : 1;
    ratio.p *= heading;
    this->store(context, index, outcome, ratio.q != 0 && ratio.p == 0 ? 0 : rate * heading, ratio);
  }

 private:
  Wide duration_;
  Wide first_time_;  // that is measured
  Real heading_;

  // A step is cut where a variable wraps, so within one it needs no unwrapping.
  DYN_INLINE Wide advance_to(const Wide& angle) const {
    return Settings::around ? this->short_way(angle - this->latest) : angle - this->latest;
  }
};

}  // namespace dyn
