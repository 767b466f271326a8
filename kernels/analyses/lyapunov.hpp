// Lyapunov exponents of a map, from tangent vectors. Where the whole spectrum of a small system is
// wanted, the last exponent comes from the Jacobian's determinant, which is cheaper and stays exact
// however strong the contraction.
#pragma once

#include "kernels/analyses/exponents.hpp"
#include "kernels/analyses/tangent_user.hpp"
#include "kernels/orbit/repeats.hpp"

namespace dyn {

template <class Settings>
struct Lyapunov : MapCarrier<Lyapunov<Settings>, Settings, false> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Carrier = MapCarrier<Lyapunov, Settings, false>;
  using Carrier::tangents;
  static constexpr int vectors = Settings::vectors;
  static constexpr bool has_volume = Settings::last_from_volume && !Settings::constant_volume_change;
  // A lone vector only needs rescaling, which is exact, so it gives the same bits whenever it is done.
  static constexpr bool defers = vectors <= 1;
  static constexpr Hooks hooks = Carrier::hooks | Hook::settle | when(defers, Hook::tidy | Hook::retrace) |
                                 when(Exponents<Settings>::has_errors, Hook::next_mark | Hook::mark);

  Tangents<1, 1> volume;
  Exponents<Settings> estimates;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (vectors > 0) tangents.serialise(visit);
    if constexpr (Settings::last_from_volume) volume.serialise(visit);
    estimates.serialise(visit);
  }

  DYN_INLINE void reset(const Here&) {
    tangents.reset();
    volume.reset();
    estimates.reset();
  }

  DYN_INLINE void start_vectors(const Mask& lanes) {
    tangents.start_measuring(lanes);
    volume.start_measuring(lanes);
  }

  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    move<Measuring, !defers>(context, x, at);
  }

  DYN_INLINE Mask tidy(bool measuring) {
    return either(vectors > 0 ? tangents.rescale_late(measuring) : no_lanes(),
                  has_volume && measuring ? volume.rescale_late(true) : no_lanes());
  }

  // Takes `count` steps again, from `before` and the state at step `first`, with a rescaling after each.
  template <bool Measuring>
  DYN_INLINE void retrace(const Here& context, Lyapunov before, const Real (&from)[System::dimension],
                          u64 first, u32 count, const Mask& lanes) {
    Real x[System::dimension];
    copy(from, x);
    DYN_ROLLED
    for (u64 step = first; step < first + count; ++step) {
      before.template move<Measuring, true>(context, x, context.at_step(step));
      apply_map(context, x, context.at_step(step));
    }
    if constexpr (Measuring) {
      before.tangents.note_loss();
      before.volume.note_loss();
    }
    if constexpr (vectors > 0) tangents.take_where(lanes, before.tangents);
    if constexpr (has_volume) volume.take_where(lanes, before.volume);
  }

  DYN_INLINE void settle() {
    if constexpr (vectors > 0) tangents.settle();
    if constexpr (Settings::last_from_volume) volume.settle();
  }

  static DYN_INLINE u64 next_mark(u64 step) { return Exponents<Settings>::next_mark(step); }
  DYN_COLD void mark(const Here& context, u64 step, const Mask& lanes) {
    settle();
    for_each_lane(lanes, [&](int index) {
      double growth[Settings::exponents];
      estimates.end_block(index, growth, measure(context, index, step, growth));
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    double growth[Settings::exponents];
    estimates.store(context, index, outcome, growth, measure(context, index, System::steps(), growth));
  }

 private:
  // Returns the number of steps that it is over.
  DYN_INLINE double measure(const Here& context, int index, u64 step, double* growth) const {
    const auto steps = static_cast<double>(step - Settings::begin());
    DYN_UNROLL_VECTORS
    for (int k = 0; k < vectors; ++k) growth[k] = tangents.log_growth(k, index, steps);
    if constexpr (Settings::last_from_volume && Settings::constant_volume_change) {
      Real determinant[1];
      Settings::volume_change(context.constant, nullptr, Moment{}, determinant);
      growth[vectors] = steps * scalar::log(scalar::abs(lane(determinant[0], index)));
    } else if constexpr (Settings::last_from_volume) {
      growth[vectors] = volume.log_growth(0, index, steps);
    }
    return steps;
  }

  template <bool Measuring, bool Orthogonalising>
  DYN_INLINE void move(const Here& context, const Real* x, const Moment& at) {
    if constexpr (vectors > 0) {
      this->carry(context, x, at);
      if constexpr (Orthogonalising) tangents.template orthogonalise<Measuring>(all_lanes());
    }
    if constexpr (Measuring && has_volume) {
      Real determinant[1];
      Settings::volume_change(context.constant, x, at, determinant);
      volume.vector[0][0] = volume.vector[0][0] * determinant[0];
      if constexpr (Orthogonalising) volume.template orthogonalise<true>(all_lanes());
    }
  }
};

}  // namespace dyn
