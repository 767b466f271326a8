// The last states of a map with delays. The ring's size is a power of two, and a step's number gives its
// place.
#pragma once

#include "kernels/delay/history.hpp"

namespace dyn {

template <class System>
struct MapHistory : HistoryRoom<System> {
  using Room = HistoryRoom<System>;
  static constexpr int channels = System::channels;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(first_step_);
  }

  // Lanes in `carried` keep the states that their last orbit ended with.
  DYN_COLD void start(const Context<System>& context, const Mask& carried) {
    first_step_ = any(carried) ? place_of(System::steps()) : 0;
    DYN_ROLLED
    for (int back = 1; back <= Room::capacity(); ++back) {
      Moment at = context.at_step(0 - static_cast<u64>(back));
      at.time = -1.0 * back;
      Real values[2 * channels];
      System::before(context.constant, nullptr, at, values);
      store(at.step, this->present && !carried, [&](int channel) { return values[channel]; });
    }
  }

  DYN_INLINE void keep(u64 step, const Real* x) {
    store(step, this->present, [&](int channel) { return x[System::variable_of(channel)]; });
  }

  // A lag that is negative, or longer than the orbit allows, gives NaN.
  template <bool Rate>
  DYN_INLINE Real recall(int delay, const Real* constant, const Real* x, const Moment& at) const {
    if constexpr (Rate) return Real(0);
    const Real lag = steps_of(delay, constant, x, at);
    const int channel = System::channel_of(delay);
    const Mask is_valid = both(lag >= Real(0), lag <= Real(static_cast<Scalar>(System::longest_lag())));
    const Int back = truncate(select(is_valid, lag, Real(0)));
    const Real kept =
        gather<Real>([&](int i) { return *this->entry(i, place_of(at.step - lane(back, i)), channel); });
    return select(is_valid, select(lag == Real(0), x[System::variable_of(channel)], kept),
                  Real(not_a_number()));
  }

  // A whole number.
  static DYN_INLINE Real steps_of(int delay, const Real* constant, const Real* x, const Moment& at) {
    Real lags[System::lag_count];
    System::lags(constant, x, at, lags);
    return lags[System::lag_of(delay)];
  }

 private:
  u64 first_step_;  // the place of step 0

  DYN_INLINE u32 place_of(u64 step) const {
    return static_cast<u32>(first_step_ + step) & (Room::capacity() - 1);
  }

  template <class F>
  DYN_INLINE void store(u64 step, const Mask& lanes, F&& value_of) {
    DYN_UNROLL
    for (int channel = 0; channel < channels; ++channel) {
      Scalar values[lane_count];
      spill(value_of(channel), values);
      for_each_lane(lanes, [&](int i) { *this->entry(i, place_of(step), channel) = values[i]; });
    }
  }
};

}  // namespace dyn
