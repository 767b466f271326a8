// The past of a flow, as *knots*: the ends of its accepted steps, with the slopes there. Between two knots
// they give the step's own interpolant again. Where the state or its slope jumps, two knots have one time.
//
// A knot's *age* counts the knots after it. Those of the latest run of whole fixed steps are *regular*: their
// times are known without being stored, and so is the place of a fixed lag among them.
#pragma once

#include "kernels/delay/history.hpp"

namespace dyn {

// One lane's ring.
struct LaneKnots {
  Column<double> times;
  Column<u8> ranks;  // see kernels/delay/breaks.hpp
  int capacity, head, count, regular;
  double grid_step;  // the number of the newest regular knot
  double dt;

  DYN_INLINE int place(int age) const { return head - age + (head < age ? capacity : 0); }
  DYN_INLINE double time(int age) const { return age < regular ? (grid_step - age) * dt : times[place(age)]; }
  DYN_INLINE int rank(int age) const { return age < regular ? 0 : ranks[place(age)]; }

  // The age of the first knot after `when`, which ends the interval that holds it, searched from `age`.
  DYN_INLINE int find(double when, int age) const {
    age = larger(smaller(age, count - 2), 0);
    while (age > 0 && time(age) <= when) --age;
    while (age < count - 2 && time(age + 1) > when) ++age;
    return age;
  }

  // Stores the regular knots' times, before they cease to be regular.
  DYN_INLINE void write_out() const {
    DYN_ROLLED
    for (int age = 0; age < regular; ++age) {
      times[place(age)] = time(age);
      ranks[place(age)] = 0;
    }
  }
};

// A channel's values at one knot.
template <int Values>
struct KnotValues {
  Real value[Values];
};

// The weights of two knots at the share `theta` of the interval between them.
template <int Values>
struct Between {
  Real theta, width;

  // Of the value's change, the early slope, the late one and the last term.
  struct Weights {
    Real of[4];

    DYN_INLINE Real value(const KnotValues<Values>& early, const KnotValues<Values>& late) const {
      Real sum = fma(of[0], late.value[0] - early.value[0], early.value[0]);
      if constexpr (Values > 1) sum = fma(of[2], late.value[1], fma(of[1], early.value[1], sum));
      if constexpr (Values == 3) sum = fma(of[3], late.value[2], sum);
      return sum;
    }
  };

  DYN_INLINE Weights weights() const {
    const Real arch = theta * (Real(1) - theta);
    return {{Values == 1 ? theta : theta * theta * fma(Real(-2), theta, Real(3)),
             width * arch * (Real(1) - theta), -width * arch * theta, arch * arch}};
  }

  DYN_INLINE Real rate(const KnotValues<Values>& early, const KnotValues<Values>& late) const {
    const Real change = late.value[0] - early.value[0];
    if constexpr (Values == 1) {
      return change / width;
    } else {
      const Real rest = Real(1) - theta;
      Real rise = Real(6) * change;
      if constexpr (Values == 3) rise = fma(Real(2) * (rest - theta), late.value[2], rise);
      return fma(theta * rest, rise / width,
                 fma(rest * fma(Real(-3), theta, Real(1)), early.value[1],
                     theta * fma(Real(3), theta, Real(-2)) * late.value[1]));
    }
  }
};

// The values of the knots, by their places in the ring.
template <class System>
struct KnotRoom : HistoryRoom<System> {
  using Room = HistoryRoom<System>;
  using Room::capacity;
  static constexpr int channels = System::channels;
  static constexpr int values = System::knot_values;
  using OneKnot = KnotValues<values>;

  static DYN_INLINE Int place_after(const Int& place) {
    return select(place == Int(capacity() - 1), Int(0), place + Int(1));
  }

  DYN_INLINE OneKnot load(const Int& place, int channel) const {
    decltype(lane(Int(0), 0)) places[lane_count];
    spill(place, places);
    OneKnot knot;
    DYN_UNROLL_STAGES
    for (int v = 0; v < values; ++v)
      knot.value[v] = gather<Real>([&](int i) { return stored(i, static_cast<int>(places[i]), channel)[v]; });
    return knot;
  }

  // Has a GPU fetch a knot that follows `place` shortly.
  DYN_INLINE void prefetch([[maybe_unused]] const Int& place, [[maybe_unused]] int channel) const {
#if DYN_GPU
    asm volatile("prefetch.global.L2 [%0];"
                 :
                 : "l"(stored(0, smaller<int>(place + 3, capacity() - 1), channel)));
#endif
  }

  // `of_variable(i)` gives a variable's knot.
  template <class F>
  DYN_INLINE void store(const Int& place, const Mask& lanes, F&& of_variable) const {
    decltype(lane(Int(0), 0)) places[lane_count];
    spill(place, places);
    DYN_UNROLL
    for (int channel = 0; channel < channels; ++channel) {
      const OneKnot knot = of_variable(System::variable_of(channel));
      Scalar each[values][lane_count];
      DYN_UNROLL_STAGES
      for (int v = 0; v < values; ++v) spill(knot.value[v], each[v]);
      for_each_lane(lanes, [&](int i) {
        Scalar* to = stored(i, static_cast<int>(places[i]), channel);
        DYN_UNROLL_STAGES
        for (int v = 0; v < values; ++v) to[v] = each[v][i];
      });
    }
  }

  static DYN_INLINE OneKnot knot_of(const Real& value, const Real& slope, const Real& last_term = Real(0)) {
    OneKnot knot;
    DYN_UNROLL_STAGES
    for (int v = 0; v < values; ++v) knot.value[v] = v == 0 ? value : v == 1 ? slope : last_term;
    return knot;
  }

 private:
  // A GPU moves a value and its slope in one access if it knows that they are aligned.
  DYN_INLINE Scalar* stored(int index, int place, int channel) const {
    Scalar* first = this->entry(index, place, channel);
    return static_cast<Scalar*>(__builtin_assume_aligned(first, (values == 2 ? 2 : 1) * sizeof(Scalar)));
  }
};

template <class System>
struct Knots : KnotRoom<System> {
  using Room = KnotRoom<System>;
  using Room::capacity, Room::place_after;

  Int head;  // the newest knot's place
  Int count, regular;
  Wide newest;  // that knot's elapsed time
  Wide grid_step;
  Wide dt;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(head, count, regular, newest, grid_step);
  }

  DYN_INLINE LaneKnots ring(int i) const {
    return {this->template column<double>(i, System::history_times()),
            this->template column<u8>(i, System::history_ranks()),
            capacity(),
            static_cast<int>(lane(head, i)),
            static_cast<int>(lane(count, i)),
            System::adaptive ? 0 : static_cast<int>(lane(regular, i)),
            lane(grid_step, i),
            lane(dt, i)};
  }

  DYN_INLINE Int place_of(const Int& age) const {
    return select(head < age, head - age + Int(capacity()), head - age);
  }

  // These make room for a knot, whose values are then to be stored.
  DYN_INLINE void push_regular(const Wide& number, const Mask& lanes) {
    grid_step = select(lanes, number, grid_step);
    regular = select(lanes, lesser(regular + Int(1), Int(capacity())), regular);
    push(number * dt, lanes);
  }
  // For knots that a cruise has stored already.
  DYN_INLINE void count_regular(u32 steps, const Int& last_place) {
    grid_step = grid_step + Wide(static_cast<double>(steps));
    newest = grid_step * dt;
    head = last_place;
    regular = lesser(regular + Int(static_cast<int>(steps)), Int(capacity()));
    count = lesser(count + Int(static_cast<int>(steps)), Int(capacity()));
  }
  DYN_INLINE void push_irregular(const Wide& time, const Int& rank, const Mask& lanes) {
    for_each_lane(lanes && this->present, [&](int i) {
      const LaneKnots own = ring(i);
      own.write_out();
      const int place = own.place(own.capacity - 1);
      own.times[place] = lane(time, i);
      own.ranks[place] = static_cast<u8>(lane(rank, i));
    });
    regular = select(lanes, Int(0), regular);
    push(time, lanes);
  }

 private:
  DYN_INLINE void push(const Wide& time, const Mask& lanes) {
    newest = select(lanes, time, newest);
    head = select(lanes, place_after(head), head);
    count = select(lanes, lesser(count + Int(1), Int(capacity())), count);
  }
};

}  // namespace dyn
