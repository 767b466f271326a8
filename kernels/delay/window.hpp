// Fixed lags among regular knots. Every step then finds its stages at the same shares of their intervals, one
// knot further on. So a cruise keeps the few knots that it needs in registers, and loads one for each step.
#pragma once

#include "kernels/delay/knots.hpp"

namespace dyn {

// Where a fixed lag lies on the grid.
struct GridLag {
  Int age;  // of the knot that ends the interval in which a step's start is looked up
  Real theta;

  static DYN_INLINE GridLag of(const Real& lag, const Wide& dt) {
    const Wide steps = lesser(greater(widen(lag) / dt, Wide(0.0)), Wide(0x1p24));
    return {truncate(narrow(ceil(steps))) - Int(1), narrow(ceil(steps) - steps)};
  }

  // Whether a stage at this share of the step is looked up in the next interval, and where within its own.
  DYN_INLINE Mask is_later(double node) const {
    return node == 0   ? no_lanes()
           : node == 1 ? all_lanes()
                       : theta + Real(static_cast<Scalar>(node)) >= Real(1);
  }
  DYN_INLINE Real theta_at(double node) const {
    const Real sum = theta + Real(static_cast<Scalar>(node));
    return node == 0 || node == 1 ? theta : select(is_later(node), sum - Real(1), sum);
  }

  // A window reaches one knot further than its step needs.
  DYN_INLINE Mask lies_within(const Int& regular) const {
    return both(age >= Int(2), age + Int(1) < regular);
  }
};

template <class System>
class HistoryWindow {
 public:
  template <class History>
  DYN_INLINE void open(const History& history) {
    room_ = history;
    head_ = history.head;
    width_ = narrow(history.dt);
    copy(history.on_grid, lag_);
    DYN_UNROLL
    for (int j = 0; j < System::lag_count; ++j)
      last_[j] = history.place_of(greater(lag_[j].age - Int(2), Int(0)));
    DYN_UNROLL_STAGES
    for (int s = 0; s < stages; ++s) {
      DYN_UNROLL
      for (int j = 0; j < System::lag_count; ++j) weigh(s, j);
    }
    each_delay([&](int k, int j) DYN_INLINED {
      DYN_UNROLL_STAGES
      for (int i = 0; i + 1 < size; ++i) {
        const Int age = lesser(greater(lag_[j].age + Int(1 - i), Int(0)), Int(history.capacity() - 1));
        knot_[k][i] = history.load(history.place_of(age), System::channel_of(k));
      }
    });
  }

  template <class Recalled>
  DYN_INLINE void read(int stage, Recalled& out) const {
    const double node = System::Method::node(stage);
    each_delay([&](int k, int j) DYN_INLINED {
      const Mask later = lag_[j].is_later(node);
      OneKnot early, late;
      DYN_UNROLL_STAGES
      for (int v = 0; v < System::knot_values; ++v) {
        early.value[v] = select(later, knot_[k][1].value[v], knot_[k][0].value[v]);
        late.value[v] = select(later, knot_[k][2].value[v], knot_[k][1].value[v]);
      }
      const Between<System::knot_values> between{lag_[j].theta_at(node), width_};
      out.value[k] = weights_[stage][j].value(early, late);
      out.value[System::delays + k] = between.rate(early, late);
    });
  }

  // Before a step, which does not need this knot yet, and so need not wait for it.
  DYN_INLINE void fetch_ahead() {
    each_delay([&](int k, int j) DYN_INLINED {
      copy(room_.load(last_[j], System::channel_of(k)).value, knot_[k][size - 1].value);
      room_.prefetch(last_[j], System::channel_of(k));
    });
  }

  // After a step has been taken.
  template <class History, class Step>
  DYN_INLINE void move_on(History& history, const Step& step, const Mask& live) {
    head_ = room_.place_after(head_);
    room_.store(head_, live, [&](int i) { return History::knot_at_end(step, i); });
    if constexpr (System::analyses_recall) history.count_regular(1, head_);
    DYN_UNROLL
    for (Int& place : last_) place = room_.place_after(place);
    each_delay([&](int k, int) DYN_INLINED {
      DYN_UNROLL_STAGES
      for (int i = 1; i < size; ++i) copy(knot_[k][i].value, knot_[k][i - 1].value);
    });
  }

  template <class History>
  DYN_INLINE void close(History& history, u32 steps) const {
    if (!System::analyses_recall && steps != 0) history.count_regular(steps, head_);
  }

 private:
  using OneKnot = KnotValues<System::knot_values>;
  static constexpr int size = 4;
  static constexpr int stages = System::Method::stages;

  KnotRoom<System> room_;
  Int head_;
  Real width_;
  GridLag lag_[System::lag_count];
  Int last_[System::lag_count];  // the place of the window's newest knot
  OneKnot knot_[System::delays][size];
  typename Between<System::knot_values>::Weights weights_[stages][System::lag_count];

  DYN_INLINE void weigh(int stage, int j) {
    const Real theta = lag_[j].theta_at(System::Method::node(stage));
    weights_[stage][j] = Between<System::knot_values>{theta, width_}.weights();
#if DYN_GPU
    // To save registers, the compiler would work these out anew in each step. That pays only if they are
    // many.
    if constexpr (stages * System::lag_count <= 5) {
      DYN_UNROLL_STAGES
      for (Real& weight : weights_[stage][j].of) weight = opaque(weight);
    }
#endif
  }

#if DYN_GPU
  static DYN_INLINE Real opaque(Real value) {
#ifdef DYN_SINGLE
    asm("" : "+f"(value));
#else
    asm("" : "+d"(value));
#endif
    return value;
  }
#endif

  template <class F>
  static DYN_INLINE void each_delay(F&& visit) {
    HistoryRoom<System>::each_delay(visit);
  }
};

}  // namespace dyn
