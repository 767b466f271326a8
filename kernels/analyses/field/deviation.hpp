// The standard deviation over a field's sites and measured samples.
#pragma once

#include "kernels/analyses/statistics.hpp"
#include "kernels/field/orbit.hpp"

namespace dyn {

template <class Settings>
struct FieldDeviation : FieldAnalysis<Settings> {
  using System = typename Settings::System;
  using Field = FieldOf<System>;
  static constexpr Hooks hooks = field_observer;
  static constexpr int count = System::observables;

  double samples;
  double mean[count];
  double scatter[count];  // the sum, over the samples, of the mean squared distance from `mean`

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(samples, mean, scatter);
  }
  DYN_INLINE void reset(Field&) {
    samples = 0;
    fill(mean, 0.0);
    fill(scatter, 0.0);
  }

  DYN_INLINE u64 due(const FieldClock& clock, u64 from) const {
    return clock.sample_from(larger(from, this->begin + 1));
  }

  DYN_HOT_LOOP void visit(Field& field) {
    field.template take_means<System::observe_means>();
    samples += 1;
    unrolled<count>([&](auto k) { add_sample<decltype(k)::value>(field); });
  }

  DYN_INLINE void finish(Field& field, Outcome& outcome) {
    if (!field.team.leads()) return;
    unrolled<count>([&](auto k) {
      store_deviation<Settings>(field.context, 0, k.value, outcome, scatter[k.value] / samples);
    });
  }

 private:
  // The mean over the sites of a function of observable K.
  template <int K, class F>
  static DYN_INLINE double over_sites(Field& field, F&& function) {
    const double total = field.sum([&](const Site& site) {
      Real seen[count];
      field.evaluate(site, DYN_FUNCTION(System::observe), seen);
      return function(seen[K]);
    });
    return total / Sites<System>::count;
  }

  // One field's own mean and variance join those so far, by Welford's update.
  template <int K>
  DYN_INLINE void add_sample(Field& field) {
    double own_mean = 0, variance = 0;
    if constexpr (Field::counts_bits && K < System::dimension) {
      own_mean = field.count_ones(K) / Sites<System>::count;
      variance = own_mean * (1 - own_mean);
    } else {
      own_mean = over_sites<K>(field, [](const Real& value) { return value; });
      const Real centre = static_cast<Scalar>(own_mean);
      variance = over_sites<K>(field, [&](const Real& value) { return (value - centre) * (value - centre); });
    }
    const double distance = own_mean - mean[K];
    mean[K] += distance / samples;
    scatter[K] += variance + distance * (own_mean - mean[K]);
  }
};

}  // namespace dyn
