// Tangent vectors of a system with delays. Such a vector is a whole stretch of the past, so the vectors lie
// in a ring beside the history, and are made orthogonal over all entries that a lag can still reach.
//
// That costs as much as the stretch is long, so it is done as seldom as the precision allows.
#pragma once

#include "kernels/analyses/exponents.hpp"
#include "kernels/delay/history.hpp"
#include "kernels/generic.hpp"

namespace dyn {

// One lane's. An entry has `Terms` numbers for each variable of each vector: a map's state, or a flow's step.
template <int Vectors, int Dimension, int Terms>
struct TangentRing {
  static constexpr int size = Dimension * Terms;
  static constexpr int header_words = 2 * Vectors + 1;

  double* header;  // each vector's growth, the rounds in which it was lost, and then all rounds
  int capacity, head, entries;

  DYN_INLINE double& growth(int k) const { return header[k]; }
  DYN_INLINE double& lost(int k) const { return header[Vectors + k]; }
  DYN_INLINE double& rounds() const { return header[2 * Vectors]; }
  DYN_INLINE Scalar* at_place(int place) const {
    return reinterpret_cast<Scalar*>(header + header_words) + place * (Vectors * size);
  }
  DYN_INLINE Scalar* at_age(int age) const { return at_place(head - age + (head < age ? capacity : 0)); }

  DYN_INLINE void start_measuring() const {
    for (int i = 0; i < header_words; ++i) header[i] = 0;
  }

  // A vector that is mostly lost to rounding shrinks faster than can be measured.
  DYN_INLINE void measure(double* logarithms) const {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Vectors; ++k)
      logarithms[k] = 2 * lost(k) > rounds() && growth(k) < 0 ? -infinity() : growth(k);
  }

  // A wave, whose length and direction differ from those of the other vectors.
  DYN_APART void seed(int k) const {
    const auto wave = [&](int age) { return scalar::cos(k * (0.3 + 3.141592653589793 * age / entries)); };
    for (int age = 0; age < entries; ++age) {
      const double ends[] = {wave(age), wave(age + 1)};
      Scalar* vector = at_age(age) + k * size;
      for (int i = 0; i < size; ++i)
        vector[i] = i < 2 * Dimension ? generic_component(k, i % Dimension) * ends[i / Dimension] : 0;
    }
  }

  // By Cholesky's factor of the vectors' products. Returns how far they had drifted from being orthonormal,
  // as a logarithm.
  DYN_APART double orthonormalise() const {
    double factor[Vectors][Vectors];
    find_products(factor);
    double inverse[Vectors];  // of each vector's new length; 0 if nothing is left of it
    double least = 0, most = 0;
    for (int k = 0; k < Vectors; ++k) {
      const double square = factor[k][k];
      for (int j = 0; j < k; ++j) {
        for (int i = 0; i < j; ++i) factor[k][j] -= factor[k][i] * factor[j][i];
        factor[k][j] = inverse[j] != 0 ? factor[k][j] * inverse[j] : 0;
        factor[k][k] -= factor[k][j] * factor[k][j];
      }
      const double resolved = (sizeof(Scalar) == 4 ? 1e-11 : 1e-13) * square + 1e-300;
      const bool is_left = factor[k][k] > resolved;
      const double logarithm = 0.5 * scalar::log(is_left ? factor[k][k] : resolved);
      inverse[k] = is_left ? 1 / scalar::sqrt(factor[k][k]) : 0;
      growth(k) += logarithm;
      lost(k) += is_left ? 0 : 1;
      least = smaller(least, logarithm);
      most = larger(most, logarithm);
    }
    rounds() += 1;
    divide_by(factor, inverse);
    for (int k = 0; k < Vectors; ++k) {
      if (inverse[k] == 0) seed(k);
    }
    return most - least;
  }

 private:
  template <class F>
  DYN_INLINE void each_component(F&& visit) const {
    DYN_ROLLED
    for (int age = 0; age < entries; ++age) {
      Scalar* entry = at_age(age);
      DYN_ROLLED
      for (int i = 0; i < size; ++i) visit(entry + i);
    }
  }

  // Below the diagonal, as means over the entries.
  DYN_INLINE void find_products(double (&out)[Vectors][Vectors]) const {
    double sum[Vectors][Vectors] = {};
    each_component([&](const Scalar* of_first) {
      DYN_UNROLL_VECTORS
      for (int k = 0; k < Vectors; ++k) {
        DYN_UNROLL_VECTORS
        for (int j = 0; j <= k; ++j)
          sum[k][j] = scalar::fma(of_first[k * size], of_first[j * size], sum[k][j]);
      }
    });
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Vectors; ++k) {
      DYN_UNROLL_VECTORS
      for (int j = 0; j <= k; ++j) out[k][j] = sum[k][j] / entries;
    }
  }

  DYN_INLINE void divide_by(const double (&factor)[Vectors][Vectors], const double* inverse) const {
    each_component([&](Scalar* of_first) {
      double done[Vectors];
      DYN_UNROLL_VECTORS
      for (int k = 0; k < Vectors; ++k) {
        double rest = of_first[k * size];
        DYN_UNROLL_VECTORS
        for (int j = 0; j < k; ++j) rest = scalar::fma(-factor[k][j], done[j], rest);
        done[k] = inverse[k] != 0 ? rest * inverse[k] : 0;
        of_first[k * size] = static_cast<Scalar>(done[k]);
      }
    });
  }
};

// What the exponents of maps and flows with delays have in common. The `User` has ring_of(here, lane).
template <class User, class Settings, int Terms>
struct DelayExponents : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int vectors = Settings::exponents;
  using Ring = TangentRing<vectors, System::dimension, Terms>;

  // The steps between two rounds. They are a power of two, so that neighbours on a GPU take their rounds
  // together.
  Int interval;
  Exponents<Settings> estimates;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(interval);
    estimates.serialise(visit);
  }

 protected:
  static constexpr int longest_interval = 1 << 20;

  DYN_INLINE void start_ring(const Here& context) {
    estimates.reset();
    interval = Int(1);
    for_each_lane(context.history->present, [&](int i) {
      const Ring ring = user().ring_of(context, i);
      for (int k = 0; k < vectors; ++k) ring.seed(k);
      ring.start_measuring();
    });
  }

  DYN_INLINE Mask is_due(const Int& step) const { return (step & (interval - Int(1))) == Int(0); }

  // Measuring `begins` in some of the lanes. In the others it has gone on for `time`, which is negative
  // before.
  DYN_COLD void take_round(const Here& context, const Mask& lanes, const Mask& begins, const Wide& time,
                           const Wide& duration) {
    Mask ends_block = no_lanes();
    if constexpr (Exponents<Settings>::has_errors)
      ends_block = !begins && time > Wide(0.0) && estimates.block_is_over(time, duration);
    for_each_lane(lanes && context.history->present, [&](int i) {
      const Ring ring = user().ring_of(context, i);
      const double drift = ring.orthonormalise();
      constexpr double wanted = sizeof(Scalar) == 4 ? 2 : 4;
      const auto steps = static_cast<int>(lane(interval, i));
      const bool may_grow = steps < smaller(larger(2 * ring.entries, 32), longest_interval);
      set_lane(interval, i,
               drift < wanted / 2 && may_grow ? 2 * steps
               : drift < wanted               ? steps
                                              : (steps + 1) / 2);
      if (is_set(begins, i)) ring.start_measuring();
      if constexpr (Exponents<Settings>::has_errors) {
        double growth[vectors];
        ring.measure(growth);
        if (is_set(ends_block, i)) estimates.end_block(i, growth, lane(time, i));
      }
    });
  }

  DYN_INLINE void store(const Here& context, int index, Outcome& outcome, double duration) {
    const Ring ring = user().ring_of(context, index);
    if (outcome.whole) ring.orthonormalise();
    double growth[vectors];
    ring.measure(growth);
    estimates.store(context, index, outcome, growth, duration);
  }

  static DYN_INLINE double* header_of(const Here& context, int index) {
    return context.history->template part<double>(index, System::history_tangents());
  }

 private:
  DYN_INLINE User& user() { return static_cast<User&>(*this); }
};

}  // namespace dyn
