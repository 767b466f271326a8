// Lyapunov exponents of a flow. Where the whole spectrum of a smooth flow is wanted, the last exponent comes
// from the Jacobian's trace.
//
// The vectors are orthogonalised at every step, except in a steady flow. An explicit step that is stable at
// all can shrink a direction only so far, and what rounding loses over a few such steps stays far below
// the method's own error.
#pragma once

#include "kernels/analyses/exponents.hpp"
#include "kernels/analyses/tangent_user.hpp"

namespace dyn {

struct FlowLyapunovKeys {
  DYN_KEY(Flag, every_step);  // orthogonalise after each step of a steady flow too
};

template <class Settings>
struct FlowLyapunov : FlowCarrier<FlowLyapunov<Settings>, Settings, Settings::every_step, true> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Carrier = FlowCarrier<FlowLyapunov, Settings, Settings::every_step, true>;
  using Carrier::tangents, Carrier::volume, Carrier::recent_volume, Carrier::vectors;
  static constexpr Hooks hooks = Carrier::hooks | Hook::settle | Hook::reach;

  Wide rounds;  // of orthogonalising
  Exponents<Settings> estimates;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    if constexpr (vectors > 0) tangents.serialise(visit);
    visit(volume, this->began, rounds);
    estimates.serialise(visit);
  }

  DYN_INLINE void reset(const Here&) {
    tangents.reset();
    estimates.reset();
    volume = rounds = 0.0;
    this->began = -1.0;
  }
  DYN_INLINE void start_vectors(const Mask& lanes) {
    if constexpr (vectors > 0) tangents.revive(lanes);
    if constexpr (System::steady && vectors > 0) renormalise_where(lanes);
    tangents.start_measuring(lanes);
    rounds = select(lanes, Wide(0.0), rounds);
  }

  DYN_INLINE void renormalise_where(Mask lanes) {
    if constexpr (vectors > 1) rounds = select(lanes, rounds + Wide(1.0), rounds);
    auto tidied = tangents;
    if constexpr (System::steady) {
      if (!any(lanes)) return;
      const Mask spoilt = tidied.orthogonalise_quickly();
      tangents.take_where(lanes && !spoilt, tidied);
      lanes = lanes && spoilt;
      if (!any(lanes)) return;
      tidied = tangents;
    }
    tidied.template orthogonalise<true>(lanes);
    tangents.take_where(lanes, tidied);
  }

  // Watching only has the vectors orthogonalised after every step.
  DYN_INLINE void watch(const Wide&, const Mask&) {}

  DYN_INLINE Mask tidy(bool) {
    if constexpr (vectors > 1) rounds = rounds + Wide(1.0);
    return vectors > 0 ? tangents.orthogonalise_quickly() : no_lanes();
  }

  template <class Jump>
  DYN_INLINE void cross(const Jump& jump) {
    Carrier::cross(jump);
    auto moved = tangents;
    // A reset can flatten a direction to nothing. That is for good, unlike a loss to rounding in one step.
    moved.orthogonalise_after_jump(jump.lanes);
    tangents.take_where(jump.lanes, moved);
  }

  DYN_INLINE void settle() {
    if constexpr (vectors > 0) tangents.settle();
    if constexpr (Settings::last_from_volume && System::steady) volume = volume + widen(recent_volume);
    recent_volume = Real(0);
  }

  DYN_INLINE void reach(const Wide& elapsed, const Mask& going) {
    // A derivative that is not finite within the transient says nothing of the exponents.
    if constexpr (vectors > 0) tangents.revive(going && this->began < Wide(0.0));
    if constexpr (Exponents<Settings>::has_errors) {
      const Wide time = elapsed - this->began;
      const Mask due = going && this->began >= Wide(0.0) && estimates.block_is_over(time, this->measured());
      if (any(due)) end_blocks(time, due);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    double growth[Settings::exponents];
    measure(tangents, index, growth);
    estimates.store(context, index, outcome, growth, lane(this->measured(), index));
  }

 private:
  DYN_INLINE void measure(const TangentsOf<Settings>& of, int index, double* growth) const {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < vectors; ++k) growth[k] = of.log_growth(k, index, lane(rounds, index));
    if constexpr (Settings::last_from_volume) growth[vectors] = lane(volume, index);
  }

  // On a copy, so that asking for errors changes no exponent.
  DYN_COLD void end_blocks(const Wide& time, const Mask& lanes) {
    auto tidied = tangents;
    tidied.template orthogonalise<true>(lanes);
    tidied.settle();
    for_each_lane(lanes, [&](int index) {
      double growth[Settings::exponents];
      measure(tidied, index, growth);
      estimates.end_block(index, growth, lane(time, index));
    });
  }
};

}  // namespace dyn
