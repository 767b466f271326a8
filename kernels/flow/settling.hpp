// Notices that an orbit has converged to a cycle or come to rest, so that it can leap to near its end.
//
// The state stays as it is, and the clock moves on by whole laps. Analyses are shown the last lap's crossings
// again for each lap that is left out. Between one and two laps remain to be integrated, which gives extremes
// and the last state as usual.
#pragma once

#include "kernels/analyses/ring.hpp"
#include "kernels/analyses/span.hpp"
#include "kernels/flow/course.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

struct SettlingKeys {
  DYN_KEY(Flag, settles);
  // A variable's tolerance is the lesser of this share of its size, and this number.
  DYN_KEY(Rounded, settling_share);
  DYN_KEY(Rounded, settling_limit);
  DYN_KEY(Count, kept_crossings);    // one more than the longest lap has
  DYN_KEY(Result, settling_result);  // memory for them: each state, and its elapsed time
};

// The gaps by which successive laps fail to close, in tolerances.
struct Convergence {
  static constexpr Scalar widest_gap = 256;  // at which a lap counts as one

  Real last_gap;  // negative if there is none
  Real streak;    // of laps that have closed better than the one before

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(last_gap, streak);
  }

  DYN_INLINE void restart(const Mask& lanes) {
    last_gap = select(lanes, Real(-1), last_gap);
    streak = select(lanes, Real(0), streak);
  }

  // Returns the lanes in which gaps keep shrinking, and all that are to come add up to less than a tolerance.
  DYN_INLINE Mask add(const Real& gap, const Mask& lanes) {
    const Mask shrinks = gap <= last_gap;
    const Mask close = gap * last_gap <= last_gap - gap;
    streak = select(lanes, select(shrinks, streak + Real(1), Real(0)), streak);
    last_gap = select(lanes, gap, last_gap);
    return lanes && close && streak >= Real(2);
  }
};

template <class System>
struct Settling {
  static constexpr int dimension = System::dimension;
  static constexpr int windows = 64;  // in which an orbit is watched for rest
  using State = Real[dimension];
  using Here = Context<System>;

  Span<dimension> range;  // of the orbit so far, roughly

  Ring ring;
  Real lag, count;  // the crossings in a lap, or 0; those of the present lap so far
  Real gap;         // the largest among them
  Convergence laps;
  Mask cycles;

  State reference;   // at the last window's end
  Wide window_ends;  // infinite after the leap
  Mask crossed;      // within this window
  Convergence rest;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    range.serialise(visit);
    ring.serialise(visit);
    laps.serialise(visit);
    rest.serialise(visit);
    visit(lag, count, gap, cycles, reference, window_ends, crossed);
  }

  DYN_INLINE void reset(const State& x) {
    range.start_at(x, all_lanes());
    ring.reset();
    lag = count = gap = Real(0);
    laps.restart(all_lanes());
    rest.restart(all_lanes());
    cycles = crossed = no_lanes();
    copy(x, reference);
    window_ends = 0.0;
  }

  DYN_COLD void add_crossing(const Here& context, const Real* x, const Wide& elapsed, Mask lanes) {
    lanes = lanes && is_finite(window_ends);
    if (System::Section::finds_zeros) crossed = crossed || lanes;
    include(x, lanes);
    State scale;
    find_scale(scale);
    Real found = Real(0), apart = Real(0);
    Mask grows = no_lanes();
    ring.push(static_cast<Scalar>(kept()), lanes, [&](int index, u32 place) {
      double* entry = entry_at(context, index, place);
      for (int i = 0; i < dimension; ++i) entry[i] = lane(x[i], index);
      entry[dimension] = lane(elapsed, index);
    });
    // The shortest lap after which the orbit has come back.
    DYN_ROLLED
    for (u32 back = 1; back < kept(); ++back) {
      State earlier;
      const Mask open =
          recall(context, Real(static_cast<Scalar>(back)), lanes && found == Real(0), earlier, nullptr);
      if (!any(open)) break;
      const Real distance = distance_of(context, x, earlier, scale);
      const Mask returns = open && distance <= Real(Convergence::widest_gap);
      found = select(returns, Real(static_cast<Scalar>(back)), found);
      apart = select(returns, distance, apart);
      grows = grows || (returns && has_grown(x, earlier));
    }
    const Mask restarts = lanes && (found != lag || found == Real(0));
    laps.restart(restarts);
    lag = select(lanes, found, lag);
    count = select(lanes, select(restarts, Real(0), count) + Real(1), count);
    gap = select(lanes, select(count == Real(1), apart, greater(apart, gap)), gap);
    const Mask ends_lap = lanes && count == lag;
    cycles = (cycles && !restarts) || (laps.add(gap, ends_lap) && !grows);
    count = select(ends_lap, Real(0), count);
  }

  // Between two stretches of steps, which last `stretch`. Returns the time by which each lane may leap, or 0,
  // once it has called emit(sample, elapsed, lanes) for the crossings within that. The time is a multiple of
  // `grain`, unless that is 0.
  template <class Emit>
  DYN_COLD Wide find_leap(const Here& context, const Course& course, const State& x, const State& slope,
                          const Wide& elapsed, const Real& stretch, const Wide& grain, const Mask& lanes,
                          Emit&& emit) {
    include(x, lanes);
    State scale;
    find_scale(scale);
    Real speed = Real(0);  // in tolerances
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) speed = greater(abs(slope[i]) * scale[i], speed);

    const Mask due = lanes && elapsed >= window_ends;
    const Real moved = distance_of(context, x, reference, scale);
    rest.restart(due && (crossed || !(greater(moved, speed * stretch) <= Real(Convergence::widest_gap))));
    const Mask rests = rest.add(moved, due) && !has_grown(x, reference);
    const Wide window = course.length * Wide(1.0 / windows);
    window_ends = select(due, elapsed + window, window_ends);
    copy_where(due, x, reference);
    crossed = crossed && !due;
    const auto in_grains = [&](const Wide& time) {
      return select(grain > Wide(0.0), round(time / grain) * grain, time);
    };
    Wide leap =
        select(rests, greater(in_grains(course.length - window - elapsed) - grain, Wide(0.0)), Wide(0.0));

    if constexpr (System::has_section) {
      if (any(lanes && cycles)) {
        State unused;
        Wide newest = 0.0, oldest = 0.0;
        recall(context, Real(0), lanes && cycles, unused, &newest);
        recall(context, lag, lanes && cycles, unused, &oldest);
        const Wide lap = System::Section::finds_zeros ? newest - oldest : widen(lag) * course.interval;
        const Wide whole_laps = floor((course.length - elapsed) / lap) - Wide(1.0);
        const Wide time = in_grains(whole_laps * lap);
        // The crossings of a spiral converge too, but they will stop. And a force must keep its phase.
        const Mask sound = System::Section::finds_zeros
                               ? speed * narrow(lap) > Real(64 * Convergence::widest_gap)
                           : System::autonomous ? all_lanes()
                                                : abs(time - whole_laps * lap) <= Wide(0x1p-44) * time;
        const Mask leaps = lanes && cycles && !rests && sound && whole_laps > Wide(0.0) && time > Wide(0.0);
        repeat_laps(context, course, lap, select(leaps, whole_laps, Wide(0.0)), emit);
        leap = select(leaps, time, leap);
        repeated = select(leaps, whole_laps * widen(lag), Wide(0.0));
        cycles = cycles && !lanes;
      }
    }
    window_ends = select(leap > Wide(0.0), Wide(infinity()), window_ends);
    return leap;
  }

  // Whether find_leap() has anything to do.
  DYN_INLINE Mask is_due(const Wide& elapsed) const { return either(cycles, elapsed >= window_ends); }

  Wide repeated;  // the crossings that find_leap() has shown again

 private:
  static DYN_INLINE u32 kept() { return static_cast<u32>(System::kept_crossings()); }
  static DYN_INLINE double* entry_at(const Here& context, int index, u64 place) {
    return context.template result<double>(System::settling_result, index, u64{kept()} * (dimension + 1)) +
           place * (dimension + 1);
  }

  DYN_INLINE void include(const Real* x, const Mask& lanes) {
    Span<dimension> wider = range;
    wider.include(x);
    copy_where(lanes, wider.low, range.low);
    copy_where(lanes, wider.high, range.high);
  }

  // One over each variable's tolerance.
  DYN_INLINE void find_scale(State& scale) const {
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      const Real size = lesser(range.peak(i), Real(Swing::widest_offset) * range.extent(i));
      const Real tolerance = lesser(Real(System::settling_share()) * size, Real(System::settling_limit()));
      scale[i] = Real(1) / greater(tolerance, Real(sizeof(Scalar) == 4 ? 0x1p-100 : 0x1p-900));
    }
  }

  static DYN_INLINE Real distance_of(const Here& context, const Real* a, const Real* b, const State& scale) {
    State apart;
    difference(context, a, b, apart);
    Real most = Real(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) most = max(abs(apart[i]) * scale[i], most);
    return most;
  }

  // A population that is far below its tolerance may yet be on its way back.
  static DYN_INLINE Mask has_grown(const Real* x, const Real* earlier) {
    Mask grown = no_lanes();
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i)
      grown = grown || (sign(x[i]) == sign(earlier[i]) && abs(x[i]) > Real(1.0001) * abs(earlier[i]));
    return grown;
  }

  // Loads the crossing that lies `back` before the newest. Returns the lanes that have one.
  DYN_INLINE Mask recall(const Here& context, const Real& back, const Mask& lanes, State& x,
                         Wide* elapsed) const {
    const Mask known = lanes && (ring.full || back < ring.next);
    const Real unwrapped = ring.next - back - Real(1);
    const Real place = select(unwrapped < Real(0), unwrapped + Real(static_cast<Scalar>(kept())), unwrapped);
    fill(x, Real(0));
    for_each_lane(known, [&](int index) {
      const double* entry = entry_at(context, index, static_cast<u64>(lane(place, index)));
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) set_lane(x[i], index, entry[i]);
      if (elapsed != nullptr) set_lane(*elapsed, index, entry[dimension]);
    });
    return known;
  }

  template <class Emit>
  DYN_INLINE void repeat_laps(const Here& context, const Course& course, const Wide& lap,
                              const Wide& count_of_laps, Emit&& emit) const {
    Wide number = 1.0;
    Real back = lag - Real(1);
    DYN_ROLLED
    while (any(number <= count_of_laps)) {
      State x;
      Wide elapsed = 0.0;
      const Mask lanes = recall(context, back, number <= count_of_laps, x, &elapsed);
      elapsed = fma(number, lap, elapsed);
      emit(Sample<System>(context, x, context.at_time(course.time(elapsed))), elapsed, lanes);
      number = select(back <= Real(0), number + Wide(1.0), number);
      back = select(back <= Real(0), lag, back) - Real(1);
    }
  }
};

}  // namespace dyn
