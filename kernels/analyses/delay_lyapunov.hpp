// The leading Lyapunov exponents of a map with delays. The generated `tangent` takes a vector's present
// components, and then its component for each delay.
#pragma once

#include "kernels/delay/tangent_ring.hpp"

namespace dyn {

template <class Settings>
struct DelayLyapunov : DelayExponents<DelayLyapunov<Settings>, Settings, 1> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Base = DelayExponents<DelayLyapunov, Settings, 1>;
  using History = typename System::History;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks = keeps_state | Hook::open | Hook::before_step | Hook::finish | Hook::bulky;

  DYN_INLINE void reset(const Here& context) {
    step_ = 0;
    this->start_ring(context);
  }

  DYN_INLINE void open(const Here& context, const Sample<System>& seen) {
    step_ = seen.at.step;
    this->take_round(context, all_lanes(), all_lanes(), 0.0, 1.0);
  }

  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    step_ = at.step;
    const Mask due = this->is_due(Int(static_cast<i32>(at.step % Base::longest_interval)));
    if (any(due))
      this->take_round(context, due, no_lanes(), at.time - Wide(static_cast<double>(Settings::begin())),
                       duration());

    Int back[System::delays];
    History::each_delay([&](int k, int) {
      const Real lag = History::steps_of(k, context.constant, x, at);
      back[k] = truncate(lesser(greater(lag, Real(0)), Real(static_cast<Scalar>(System::longest_lag()))));
    });
    DYN_ROLLED
    for (int v = 0; v < Base::vectors; ++v) {
      const auto vector = [&](int index, u64 step) {
        return typename Base::Ring{Base::header_of(context, index), 0, 0, 0}.at_place(place_of(step)) +
               v * dimension;
      };
      Real given[1][dimension + System::delays], image[1][dimension];
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i)
        given[0][i] = gather<Real>([&](int index) { return vector(index, at.step)[i]; });
      History::each_delay([&](int k, int) {
        given[0][dimension + k] = gather<Real>([&](int index) {
          return vector(index, at.step - lane(back[k], index))[System::variable_of(System::channel_of(k))];
        });
      });
      Settings::template tangent<1>(context.constant, x, at, given, image);
      for_each_lane(context.history->present, [&](int index) {
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) vector(index, at.step + 1)[i] = lane(image[0][i], index);
      });
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    step_ = System::steps();
    this->store(context, index, outcome, duration());
  }

  DYN_INLINE typename Base::Ring ring_of(const Here& context, int index) const {
    Real lags[System::lag_count];
    History::find_fixed_lags(context, lags);
    const double longest =
        smaller<double>(lane(History::longest_lag(context, lags), index), System::longest_lag());
    return {Base::header_of(context, index), History::capacity(), place_of(step_),
            static_cast<int>(longest) + 1};
  }

 private:
  u64 step_;

  static DYN_INLINE int place_of(u64 step) { return static_cast<int>(step & (System::history_steps() - 1)); }
  static DYN_INLINE double duration() { return static_cast<double>(System::steps() - Settings::begin()); }
};

}  // namespace dyn
