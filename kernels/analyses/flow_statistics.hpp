// Statistics of a flow over time, from each step's dense output, so that the length of steps has no weight.
#pragma once

#include "kernels/analyses/statistics.hpp"
#include "kernels/flow/step.hpp"
#include "kernels/flow/watch.hpp"

namespace dyn {

template <class Settings>
struct FlowStatistics : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  static constexpr int count = System::observables;
  static constexpr bool wants_mean = Settings::mean_result >= 0;
  static constexpr bool wants_waves = Settings::wave_number_result >= 0;
  static constexpr bool wants_turns = Settings::min_result >= 0 || Settings::max_result >= 0 || wants_waves;
  static constexpr Hooks hooks = follower | Hook::set_course | Hook::cross |
                                 when(Settings::of_variables, Hook::glide | when(wants_turns, Hook::bulky));

  Real least[count], most[count];
  Wide integral[count], minima[count];
  Real turn[count];  // the extreme value since the last turn
  Mask falling[count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (Settings::min_result >= 0) visit(least);
    if constexpr (Settings::max_result >= 0) visit(most);
    if constexpr (wants_mean) visit(integral);
    if constexpr (wants_waves) visit(minima, turn, falling);
  }

  DYN_INLINE void reset(const Here&) {
    fill(least, Real(infinity()));
    fill(most, Real(-infinity()));
    fill(integral, Wide(0.0));
    fill(minima, Wide(0.0));
    fill(turn, Real(-infinity()));
    fill(falling, no_lanes());
  }

  DYN_INLINE void set_course(const Course& course, const Wide& after) {
    duration_ = course.length - after;
    measuring_ = no_lanes();
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return elapsed < after || measuring_;
  }

  DYN_INLINE void glide(const Step& step) {
    if (any(measuring_)) add_whole_step(step, known_live(measuring_));
  }

  DYN_INLINE void follow(const Step& step, const Real& cut, const Wide& after, const Mask& accepted) {
    Mask whole = no_lanes();
    if constexpr (Settings::of_variables) {
      whole = accepted && step.from > after && cut == Real(1);
      measuring_ = measuring_ || whole;
      if (any(whole)) add_whole_step(step, known_live(whole));
    }
    const Mask others = accepted && !whole && step.elapsed(cut) > after;
    if (!any(others)) return;
    if constexpr (System::Method::is_series) {
      add_long_part(step, cut, after, others);
    } else {
      add_part(step, cut, after, others);
    }
  }

  // An angle that wraps has not turned.
  template <class Jump>
  DYN_INLINE void cross(const Jump& jump) {
    DYN_UNROLL
    for (int i = 0; i < System::dimension; ++i)
      turn[i] = select(jump.lanes, turn[i] + (jump.after[i] - jump.landed[i]), turn[i]);
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const double duration = lane(duration_, index);
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      store_statistics<Settings>(context, index, i, outcome, lane(least[i], index), lane(most[i], index),
                                 lane(integral[i], index) / 90 / duration, lane(minima[i], index) / duration);
    }
  }

 private:
  Wide duration_;
  Mask measuring_;  // whole steps of variables

  // The usual case, in which the interpolant's coefficients tell nearly all.
  DYN_INLINE void add_whole_step(const Step& step, const Mask& lanes) {
    const auto& path = step.trial;
    const Real* end = path.end;
    const Wide weight = (step.to - step.from) * Wide(45.0);  // The integral is kept 90-fold.
    Mask turns[count];
    Mask any_turns = no_lanes();
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      if constexpr (wants_mean) {
        // Twice the interpolant's mean.
        const Real bow = step.end_rate(i, false) - step.end_rate(i, true);
        Real sum = fma(step.rate_unit() * Real(1.0 / 6), bow, path.start[i] + end[i]);
        if constexpr (System::Method::degree == 4) sum = fma(Real(1.0 / 15), path.bend[2][i], sum);
        integral[i] = select(lanes, fma(widen(sum), weight, integral[i]), integral[i]);
      }
      // Without jumps, the start was the last step's end.
      if constexpr (wants_turns && System::guard_count > 0 && !wants_waves)
        widen_range(i, path.start[i], lanes);
      if constexpr (wants_turns && !wants_waves) widen_range(i, end[i], lanes);
      turns[i] = both(lanes, may_turn(step, i, end[i]));
      any_turns = either(any_turns, turns[i]);
    }
    if constexpr (wants_turns) {
      if (!wants_waves && !any(any_turns)) return;
      Real noise[System::dimension + 1];
      step.noise(noise);
      if constexpr (wants_waves) {
        DYN_UNROLL
        for (int i = 0; i < count; ++i) {
          if constexpr (System::guard_count > 0) note(i, path.start[i], noise[i], lanes);
          note(i, end[i], noise[i], both(lanes, !turns[i]));
        }
      }
      if (any(any_turns)) trace_variables(path, noise, turns);
    }
  }

  // Whether the variable may have an extreme within the step that counts. The cubic through the step's ends
  // lies within the range of its Bernstein coefficients, and so does its slope.
  DYN_INLINE Mask may_turn(const Step& step, int i, const Real& end) const {
    const Real first = step.end_rate(i, false);
    const Real last = step.end_rate(i, true);
    const Real unit = step.rate_unit();
    if constexpr (wants_waves) {
      const Real slopes[] = {unit * first, fma(-unit, first + last, Real(3) * step.trial.change[i]),
                             unit * last};
      return signs_differ(slopes);
    }
    const Real early = fma(unit * Real(1.0 / 3), first, step.trial.start[i]);
    const Real late = fma(unit * Real(-1.0 / 3), last, end);
    return either(Settings::max_result >= 0 ? either(early > most[i], late > most[i]) : no_lanes(),
                  Settings::min_result >= 0 ? either(early < least[i], late < least[i]) : no_lanes());
  }

  DYN_INLINE void trace_variables(const Dense<count, System::Method::degree>& path, const Real* noise,
                                  const Mask* turns) {
    // Copies, so that only this rare work needs them in memory.
    Dense<1, System::Method::degree> own[count];
    Mask lanes[count];
    Real own_noise[count];
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      own[i] = path.of_one(i);
      lanes[i] = turns[i];
      own_noise[i] = noise[i];
    }
    DYN_UNROLL_ON_GPU
    for (int i = 0; i < count; ++i) {
      if (!any(lanes[i])) continue;
      const auto value_at = [&](const Real& quarters) {
        Real value[1];
        own[i].at(quarters * Real(0.25), value);
        return value[0];
      };
      const Real v[] = {own[i].start[0], value_at(Real(1)), value_at(Real(2)), value_at(Real(3)),
                        own[i].end[0]};
      trace(i, v, own_noise[i], known_live(lanes[i]), value_at);
    }
  }

  // Any observables, over any part of a step, from five values.
  DYN_INLINE void add_part(const Step& step, const Real& cut, const Wide& after, const Mask& lanes) {
    const Wide reached = step.elapsed(cut);
    const Real first = step.theta_of(after);
    const Real quarter = (cut - first) * Real(0.25);
    Real value[5][count];
    DYN_UNROLL_STAGES
    for (int node = 0; node < 5; ++node) {
      copy(step.sample(node == 4 ? cut : fma(Real(static_cast<Scalar>(node)), quarter, first)).value,
           value[node]);
    }
    Real noise[count];
    find_noise(step, noise);

    DYN_UNROLL_ON_GPU
    for (int i = 0; i < count; ++i) {
      const Real v[5] = {value[0][i], value[1][i], value[2][i], value[3][i], value[4][i]};
      if constexpr (wants_mean) {  // Boole's rule, which is exact for the interpolant.
        const Real sum = fma(Real(7), v[0] + v[4], fma(Real(32), v[1] + v[3], Real(12) * v[2]));
        integral[i] =
            select(lanes, fma(widen(sum), reached - greater(step.from, after), integral[i]), integral[i]);
      }
      if constexpr (wants_turns) {
        trace(i, v, noise[i], lanes,
              [&](const Real& quarters) { return step.sample(fma(quarters, quarter, first)).value[i]; });
      }
    }
  }

  // No quartic fits a step of Taylor's method. The mean takes Gauss's rule of the method's order, and
  // extremes are zeros of the observables' own rates.
  DYN_INLINE void add_long_part(const Step& step, const Real& cut, const Wide& after, const Mask& lanes) {
    const Real first = step.theta_of(after);
    const Wide length = (step.elapsed(cut) - greater(step.from, after)) * Wide(90.0);
    DYN_ROLLED
    for (int node = 0; wants_mean && node < Settings::gauss_nodes; ++node) {
      const Sample<System> seen = step.sample(fma(Real(Settings::gauss_node(node)), cut - first, first));
      const Wide weight = length * Wide(Settings::gauss_weight(node));
      DYN_UNROLL
      for (int i = 0; i < count; ++i)
        integral[i] = select(lanes, fma(widen(seen.value[i]), weight, integral[i]), integral[i]);
    }
    const auto find_rates = [&](const Real& theta, Real* out) {
      Real x[System::dimension];
      step.trial.at(theta, x);
      Settings::observed_rate(step.context.constant, x, step.moment(theta), out);
    };
    Real noise[count], before[count], rate[count];
    find_noise(step, noise);
    fill(before, Real(0));
    Real low = first;
    DYN_ROLLED
    for (int node = 0; wants_turns && node <= 4; ++node) {
      const Real high =
          node == 4 ? cut : fma(Real(Scalar(0.25) * static_cast<Scalar>(node)), cut - first, first);
      find_rates(high, rate);
      const Sample<System> seen = step.sample(high);
      DYN_UNROLL_ON_GPU
      for (int i = 0; i < count; ++i) {
        const Real side = sign(before[i]);
        const Mask turns = lanes && side * rate[i] < Real(0);
        if (any(turns)) {
          const auto inside = [&](const Real& theta) {
            Real rates[count];
            find_rates(theta, rates);
            return side * rates[i];
          };
          const Real theta = first_negative(inside, low, high, side * before[i], side * rate[i], turns);
          note(i, step.sample(theta).value[i], noise[i], turns);
        }
        note(i, seen.value[i], noise[i], lanes);
      }
      copy(rate, before);
      low = high;
    }
  }

  static DYN_INLINE void find_noise(const Step& step, Real* noise) {
    Real scales[System::dimension + 1];
    step.noise(scales);
    Settings::observed_noise(step.context.constant, step.trial.start, step.moment(Real(0), scales), noise);
  }

  DYN_INLINE void widen_range(int i, const Real& value, const Mask& lanes) {
    if constexpr (Settings::min_result >= 0)
      least[i] = select(both(lanes, value < least[i]), value, least[i]);
    if constexpr (Settings::max_result >= 0) most[i] = select(both(lanes, value > most[i]), value, most[i]);
  }

  // A minimum counts once the value has fallen to it and risen from it by more than the noise.
  DYN_INLINE void note(int i, const Real& value, const Real& noise, const Mask& lanes) {
    widen_range(i, value, lanes);
    if constexpr (wants_waves) {
      const Real onward = select(falling[i], turn[i] - value, value - turn[i]);
      const Mask turned = lanes && onward < -noise;
      minima[i] = select(turned && falling[i], minima[i] + Wide(1.0), minima[i]);
      turn[i] = select(turned || (lanes && onward > Real(0)), value, turn[i]);
      falling[i] = (falling[i] && !turned) || (!falling[i] && turned);
    }
  }

  // Notes five equally spaced values in order, and between them the extremes of their quartic.
  template <class F>
  DYN_INLINE void trace(int i, const Real (&v)[5], const Real& noise, const Mask& lanes, F&& value_at) {
    // Its slope as a cubic in the distance from the middle value.
    const Real odd1 = v[3] - v[1];
    const Real odd2 = v[4] - v[0];
    const Real even1 = (v[3] - v[2]) + (v[1] - v[2]);
    const Real even2 = (v[4] - v[2]) + (v[0] - v[2]);
    const Real c0 = fma(Real(8), odd1, -odd2);
    const Real c1 = fma(Real(16), even1, -even2);
    const Real c2 = Real(3) * fma(Real(-2), odd1, odd2);
    const Real c3 = Real(2) * fma(Real(-4), even1, even2);
    const auto slope = [&](const Real& u) { return fma(fma(fma(c3, u, c2), u, c1), u, c0); };

    note(i, v[0], noise, lanes);
    Real before = slope(Real(-2));
    DYN_UNROLL_ON_GPU
    for (int node = 1; node < 5; ++node) {
      const Real end = static_cast<Scalar>(node - 2);
      const Real here = slope(end);
      const Mask turns =
          lanes && ((before < Real(0) && here > Real(0)) || (before > Real(0) && here < Real(0)));
      if (any(turns)) {
        Real u = end - here / (here - before);
        for (int round = 0; round < 2; ++round) {
          const Real next = u - slope(u) / fma(fma(Real(3) * c3, u, c2 + c2), u, c1);
          u = select(next >= end - Real(1) && next <= end, next, u);
        }
        note(i, value_at(u + Real(2)), noise, turns);
      }
      note(i, v[node], noise, lanes);
      before = here;
    }
  }
};

}  // namespace dyn
