// The history of a delay differential equation: looking values up in it, and adding steps to it.
#pragma once

#include "kernels/delay/breaks.hpp"
#include "kernels/delay/window.hpp"
#include "kernels/flow/course.hpp"

namespace dyn {

// Where in the past a lag reaches.
struct Reach {
  Wide time;
  Int age;  // of the knot that ends its interval
  Real theta, width;
  Mask early;  // It lies before the orbit's start, where the config gives the values...
  // ...or within the present step, because the lag is shorter. The value is then on the parabola from the
  // newest knot to the present state, at `theta` of the `width` between them. A lag of 0 thus gives the state
  // itself.
  Mask overlaps;

  template <bool HasSlope>
  DYN_INLINE Real on_parabola(const Real& first, const Real& slope, const Real& present) const {
    const Real rise = HasSlope ? width * slope : present - first;
    return select(theta == Real(1), present, fma(theta, fma(theta, present - first - rise, rise), first));
  }
};

template <class System>
struct FlowHistory : Knots<System> {
  using Base = Knots<System>;
  using Base::count, Base::regular, Base::newest, Base::dt, Base::capacity, Base::each_delay;
  using Here = Context<System>;
  using State = Real[System::dimension];
  using Window = HistoryWindow<System>;
  static constexpr int lag_count = System::lag_count;

  // What a stage has looked up.
  struct Recalled {
    Real value[2 * System::delays];
    Reach reach[lag_count];
  };

  Wide longest;  // of the lags
  GridLag on_grid[lag_count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    Base::serialise(visit);
    visit(origin_, last_break_, hint_);
  }

  DYN_INLINE void set_course(const Here& context, const Course& course) {
    start_ = course.start;
    dt = course.dt;
    Real lags[lag_count];
    this->find_fixed_lags(context, lags);
    longest = this->longest_lag(context, lags);
    DYN_UNROLL
    for (int j = 0; j < lag_count; ++j) on_grid[j] = GridLag::of(lags[j], dt);
  }

  // Lanes in `carried` keep their knots, as the past of the new orbit.
  DYN_COLD void start(const State& x, const Mask& carried) {
    for_each_lane(carried && this->present, [&](int i) {
      const LaneKnots knots = this->ring(i);
      knots.write_out();
      DYN_ROLLED
      for (int age = 0; age < knots.count; ++age) knots.times[knots.place(age)] -= lane(newest, i);
    });
    origin_ = select(carried, origin_ - newest, Wide(0.0));
    this->head = select(carried, this->head, Int(0));
    count = select(carried, count, Int(0));
    regular = Int(0);
    this->grid_step = 0.0;
    fill(hint_, Int(0));
    DYN_ROLLED
    for (int back = System::seed_knots; back > 0; --back)
      this->push_irregular(longest * Wide(-1.001 * back / larger<int>(System::seed_knots, 1)), Int(0),
                           !carried);
    newest = last_break_ = 0.0;
    State unknown;
    fill(unknown, Real(0));
    add_second_knot(x, unknown, System::start_rank, all_lanes());
  }
  // The slope at the start may itself need the history.
  DYN_INLINE void set_first_slope(const State& x, const State& slope) {
    this->store(this->head, this->present, [&](int i) { return Base::knot_of(x[i], slope[i]); });
  }

  template <class Step>
  DYN_INLINE void look_up(Step& step, int s, const State& y, bool simultaneous) const {
    Recalled& out = step.stage[s].past;
    const double node = System::Method::node(s);
    if (step.window != nullptr) return step.window->read(s, out);
    const Wide now = node == 0 ? step.from : step.elapsed(Real(static_cast<Scalar>(node)));
    Real lags[lag_count];
    System::lags(step.context.constant, y, step.context.at_time(start_ + now), lags);
    DYN_UNROLL
    for (int j = 0; j < lag_count; ++j) {
      const Reach& earlier = step.stage[larger(s - 1, 0)].past.reach[j];
      if (simultaneous && System::lag_varies(j) == 0) {
        out.reach[j] = earlier;
      } else {
        locate(lags[j], now, node, s == 0 ? hint_[j] : earlier.age, step.is_whole && is_regular(j),
               on_grid[j], out.reach[j]);
      }
    }
    each_delay([&](int k, int j) {
      read(step.context.constant, step.context.point, System::channel_of(k), out.reach[j], y, out.value[k],
           out.value[System::delays + k]);
    });
  }

  // At any time. Where the past jumps, this gives the value after the jump.
  template <bool Rate>
  DYN_INLINE Real recall(int delay, const Real* constant, const Real* x, const Moment& at) const {
    const int j = System::lag_of(delay);
    Real lags[lag_count], value, rate;
    System::lags(constant, x, at, lags);
    Reach reach;
    locate(lags[j], at.time - start_, 0, hint_[j], no_lanes(), on_grid[j], reach);
    read(constant, at.points, System::channel_of(delay), reach, x, value, rate);
    return Rate ? rate : value;
  }

  // The method's own estimate cannot see what the parabola has missed.
  template <class Step>
  static DYN_INLINE void add_error_of_overlap(Step& step) {
    const Recalled& last = step.stage[System::Method::stages - 1].past;
    each_delay([&](int k, int j) {
      if (!any(last.reach[j].overlaps)) return;
      const int i = System::variable_of(System::channel_of(k));
      Real better;
      step.trial.of_one(i).at(last.reach[j].theta, &better);
      Real& error = step.trial.error[i];
      error = select(last.reach[j].overlaps, abs(error) + abs(better - last.value[k]), error);
    });
  }

  // Lowers `to`, the end of the next step, if a break comes first. Returns those lanes.
  DYN_INLINE Mask stop_at_break(const Here& context, const State& x, const State& slope, Wide& to,
                                const Mask& live) {
    due_rank_ = Int(0);
    const Mask near = live && last_break_ + longest >= newest - nudge_at(newest);
    if (System::break_rank == 0 || !any(near)) return no_lanes();
    const Wide planned = to;
    find_breaks(context, x, slope, to, near);
    return to < planned;
  }

  template <class Step>
  static DYN_INLINE auto knot_at_end(const Step& step, int i) {
    // A stiff variable's rate magnifies its error, so there the interpolant's slope is the better one.
    const Real slope = System::Method::implicit ? step.end_rate(i, true) / step.h : step.trial.end_slope[i];
    return Base::knot_of(step.trial.end[i], slope, step.trial.bend[System::Method::degree - 2][i]);
  }

  // The orbit has come to `elapsed` and `x`, at the share `cut` of the step. At a break, its slope may
  // change.
  template <class Step>
  DYN_INLINE void add_step(const Step& step, const Real& cut, const Wide& elapsed, const Wide& grid_steps,
                           const State& x, State& slope, const Mask& lanes) {
    const Int parent = select(elapsed >= step.to, due_rank_, Int(0));
    const Mask is_regular = lanes && step.is_whole && cut == Real(1) && parent == Int(0);
    if constexpr (!System::adaptive) this->push_regular(grid_steps, is_regular);
    if (any(lanes && !is_regular))
      push_ranked(elapsed, greater(parent - Int(1), Int(0)), lanes && !is_regular);
    this->store(this->head, lanes, [&](int i) {
      auto knot = knot_at_end(step, i);
      if constexpr (System::guard_count > 0) {
        const auto part = step.trial.of_one(i).up_to(cut);
        const auto at_cut =
            Base::knot_of(x[i], step.trial.rate(i, cut) / step.h, part.bend[System::Method::degree - 2][0]);
        copy_where(cut < Real(1), at_cut.value, knot.value);
      }
      return knot;
    });
    DYN_UNROLL
    for (int j = 0; j < lag_count; ++j)
      hint_[j] = select(lanes, step.stage[System::Method::stages - 1].past.reach[j].age + Int(1), hint_[j]);

    // The lag has reached a jump of the state itself.
    const Mask kinks = lanes && parent == Int(System::break_rank);
    if (System::break_rank == 0 || !any(kinks)) return;
    State after;
    System::step(step.context.constant, x, step.moment(cut), after);
    copy_where(kinks, after, slope);
    add_second_knot(x, slope, System::break_rank - 1, kinks);
  }

  DYN_INLINE void add_jump(const State& x, const State& slope, const Mask& lanes) {
    add_second_knot(x, slope, System::break_rank, lanes);
  }

  DYN_INLINE Mask may_cruise() const {
    Mask clear = all_lanes();
    DYN_UNROLL
    for (int j = 0; j < lag_count; ++j) clear = clear && is_regular(j);
    return clear;
  }

  DYN_INLINE Mask has_valid_lags(const Here& context, const State& x, const Moment& at) const {
    Real lags[lag_count];
    System::lags(context.constant, x, at, lags);
    Mask valid = is_finite(longest);
    DYN_UNROLL
    for (const Real& lag : lags) valid = valid && lag >= Real(0) && lag <= narrow(longest);
    return valid;
  }

  // Whether a knot that may still be needed has been overwritten.
  DYN_INLINE Mask has_overflowed() const {
    const Mask full = count == Int(capacity());
    if (!any(full)) return full;
    const Wide oldest = gather<Wide>([&](int i) { return this->ring(i).time(capacity() - 1); });
    return full && oldest > newest - longest - nudge_at(newest);
  }

 private:
  Wide origin_;          // the elapsed time at which the first orbit of a carried line began
  Wide last_break_;      // the newest knot with a rank
  Int hint_[lag_count];  // near the age at which the next step starts to look
  Int due_rank_;         // of what the lags reach at the end of the present step
  Wide start_;

  DYN_INLINE Mask is_regular(int j) const {
    return System::adaptive || System::lag_varies(j) != 0 ? no_lanes() : on_grid[j].lies_within(regular);
  }

  // More than rounding can move a time by.
  DYN_INLINE Wide nudge_at(const Wide& now) const { return Wide(0x1p-46) * (abs(start_) + now + longest); }

  // Steps end at breaks, so a stage at a step's start belongs after a knot that it meets, and one at its end
  // before it.
  DYN_COLD void locate(Real lag, const Wide& now, double node, const Int& hint, const Mask& by_grid,
                       const GridLag& grid_lag, Reach& out) const {
    lag = lesser(greater(lag, Real(0)), narrow(longest));
    out.time = now - widen(lag);
    const Wide key = fma(Wide(node == 0 ? 1.0 : node == 1 ? -1.0 : 0.0), nudge_at(now), out.time);
    out.overlaps = !by_grid && (key >= newest || lag == Real(0));
    out.early = !by_grid && !out.overlaps && key < origin_;
    out.age = select(by_grid, grid_lag.age - select(grid_lag.is_later(node), Int(1), Int(0)), Int(0));
    Wide from = newest, to = now;
    for_each_lane(!by_grid && !out.overlaps, [&](int i) {
      const LaneKnots knots = this->ring(i);
      const int age = knots.find(lane(key, i), static_cast<int>(lane(hint, i)));
      set_lane(out.age, i, age);
      set_lane(from, i, knots.time(age + 1));
      set_lane(to, i, knots.time(age));
    });
    out.width = select(by_grid, narrow(dt), narrow(to - from));
    const Real share = lesser(greater(narrow(out.time - from) / out.width, Real(0)), Real(1));
    out.theta = select(by_grid, grid_lag.theta_at(node), select(lag == Real(0), Real(1), share));
  }

  DYN_INLINE void read(const Real* constant, const u64* points, int channel, const Reach& reach,
                       const Real* x, Real& value, Real& rate) const {
    const auto early = this->load(this->place_of(reach.age + Int(1)), channel);
    const auto late = this->load(this->place_of(reach.age), channel);
    const Between<Base::values> between{reach.theta, reach.width};
    value = between.weights().value(early, late);
    rate = between.rate(early, late);
    if (any(reach.overlaps)) {
      constexpr bool has_slope = Base::values > 1;
      const Real slope = has_slope ? late.value[has_slope ? 1 : 0] : Real(0);
      const Real present = x[System::variable_of(channel)];
      value = select(reach.overlaps, reach.on_parabola<has_slope>(late.value[0], slope, present), value);
      const Real bend =
          select(reach.width > Real(0), (present - late.value[0]) / reach.width - slope, Real(0));
      rate = select(reach.overlaps, fma(has_slope ? Real(2) * reach.theta : Real(1), bend, slope), rate);
    }
    if (any(reach.early)) {
      Real given[2 * System::channels];
      System::before(constant, nullptr, Moment{start_ + lesser(reach.time - origin_, Wide(0.0)), 0, points},
                     given);
      value = select(reach.early, given[channel], value);
      rate = select(reach.early, given[System::channels + channel], rate);
    }
  }

  DYN_COLD void find_breaks(const Here& context, const State& x, const State& slope, Wide& to,
                            const Mask& lanes) {
    Real direction[System::dimension + 1], lags[lag_count], rates[lag_count];
    DYN_UNROLL
    for (int i = 0; i <= System::dimension; ++i) direction[i] = i < System::dimension ? slope[i] : Real(1);
    const Moment at = context.at_time(start_ + newest, nullptr, direction);
    System::lags(context.constant, x, at, lags);
    System::lag_rates(context.constant, x, at, rates);
    const Wide margin = Wide(0.5) * nudge_at(newest);
    for_each_lane(lanes, [&](int i) {
      const LaneKnots knots = this->ring(i);
      NextBreak next{lane(to, i), lane(margin, i), 0};
      DYN_UNROLL
      for (int j = 0; j < lag_count; ++j) {
        const auto hint = static_cast<int>(lane(hint_[j], i));
        const double lag = lane(lags[j], i);
        if (System::lag_varies(j) == 0) {
          next.consider(knots, hint, lane(newest, i), lag);
        } else {
          next.consider(knots, hint, lane(newest, i), lag, 1 - lane(rates[j], i), 8 * epsilon * lag);
        }
      }
      set_lane(to, i, next.to);
      set_lane(due_rank_, i, next.rank);
    });
  }

  DYN_INLINE void push_ranked(const Wide& time, const Int& rank, const Mask& lanes) {
    last_break_ = select(lanes && rank > Int(0), time, last_break_);
    this->push_irregular(time, rank, lanes);
  }

  DYN_COLD void add_second_knot(const State& x, const State& slope, int rank, const Mask& lanes) {
    push_ranked(Wide(newest), Int(rank), lanes);
    this->store(this->head, lanes && this->present, [&](int i) { return Base::knot_of(x[i], slope[i]); });
  }
};

}  // namespace dyn
