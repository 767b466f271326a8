// Minimum, maximum, mean and wave number of each variable and recorded term of a map.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct StatisticsKeys {
  DYN_KEY(Result, min_result);
  DYN_KEY(Result, max_result);
  DYN_KEY(Result, mean_result);
  DYN_KEY(Result, wave_number_result);
  DYN_KEY(Result, std_result);     // of the templates in deviation.hpp
  DYN_KEY(Terms, observed_noise);  // for flows: how far the integrator's error can move each observable
  DYN_KEY(Flag, of_variables);     // for flows: the observables are just the variables
  DYN_KEY(Terms, observed_rate);   // for Taylor's method
  // For that too, and for a flow's deviation.
  DYN_KEY(Size, gauss_nodes);
  DYN_KEY(RoundedList, gauss_node);  // between 0 and 1
  DYN_KEY(Numbers, gauss_weight);
};

// Those that are wanted, for one lane and one observable.
template <class Settings, class Here>
DYN_INLINE void store_statistics(const Here& context, int index, int observable, const Outcome& outcome,
                                 double min, double max, double mean, double wave_number) {
  const auto store = [&](int id, double value) {
    if (id >= 0)
      context.template result<Scalar>(id, index, Settings::System::observables)[observable] =
          outcome.stored(value);
  };
  // They are still infinite if a recorded term was NaN throughout.
  store(Settings::min_result, min < infinity() ? min : not_a_number());
  store(Settings::max_result, max > -infinity() ? max : not_a_number());
  store(Settings::mean_result, mean);
  store(Settings::wave_number_result, wave_number);
}

template <class Settings, class Here>
DYN_INLINE void store_deviation(const Here& context, int index, int observable, const Outcome& outcome,
                                double variance) {
  context.template result<Scalar>(Settings::std_result, index, Settings::System::observables)[observable] =
      outcome.stored(variance < 0 ? 0 : scalar::sqrt(variance));
}

template <class Settings>
struct Statistics : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Seen = Sample<System>;
  static constexpr int count = System::observables;
  static constexpr bool wants_mean = Settings::mean_result >= 0;
  static constexpr bool wants_waves = Settings::wave_number_result >= 0;
  // A sum's rounding depends on every step taken.
  static constexpr Hooks hooks =
      observer | Hook::open | Hook::settle | when(!wants_mean && !wants_waves, Hook::observe_repeated);

  Real least[count], most[count];
  Real recent_sum[count], recent_minima[count];
  Wide sum[count], minima[count];
  Real previous[count];
  Mask fell[count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (Settings::min_result >= 0) visit(least);
    if constexpr (Settings::max_result >= 0) visit(most);
    if constexpr (wants_mean) visit(recent_sum, sum);
    if constexpr (wants_waves) visit(recent_minima, minima, previous, fell);
  }

  DYN_INLINE void reset(const Here&) {
    fill(least, Real(infinity()));
    fill(most, Real(-infinity()));
    fill(recent_sum, Real(0));
    fill(recent_minima, Real(0));
    fill(sum, Wide(0.0));
    fill(minima, Wide(0.0));
    fill(previous, Real(0));
    fill(fell, no_lanes());
  }

  DYN_INLINE void open(const Here&, const Seen& seen) { copy(seen.value, previous); }

  DYN_INLINE void observe(const Here&, const Seen& seen, const Mask&) {
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      const Real& value = seen.value[i];
      if constexpr (Settings::min_result >= 0) least[i] = lesser(value, least[i]);
      if constexpr (Settings::max_result >= 0) most[i] = greater(value, most[i]);
      if constexpr (wants_mean) recent_sum[i] = recent_sum[i] + value;
      if constexpr (wants_waves) {
        recent_minima[i] =
            select(fell[i] && value > previous[i], recent_minima[i] + Real(1), recent_minima[i]);
        fell[i] = value < previous[i];
        previous[i] = value;
      }
    }
  }

  DYN_INLINE void observe_repeated(const Here& context, const Seen& seen, const Mask& live, const Wide&) {
    observe(context, seen, live);
  }

  DYN_INLINE void settle() {
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      if constexpr (wants_mean) sum[i] = sum[i] + widen(recent_sum[i]);
      if constexpr (wants_waves) minima[i] = minima[i] + widen(recent_minima[i]);
      recent_sum[i] = recent_minima[i] = Real(0);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const auto measured = static_cast<double>(System::steps() - Settings::begin());
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      store_statistics<Settings>(context, index, i, outcome, lane(least[i], index), lane(most[i], index),
                                 lane(sum[i], index) / measured, lane(minima[i], index) / measured);
    }
  }
};

}  // namespace dyn
