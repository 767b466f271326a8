// Lyapunov exponents of a flow. Where the whole spectrum of a smooth flow is wanted, the last exponent comes
// from the Jacobian's trace.
//
// The vectors are orthogonalised at every step, except in a steady flow. An explicit step that is stable at
// all can shrink a direction only so far, and what rounding loses over a few such steps stays far below
// the method's own error.
#pragma once

#include "kernels/analyses/spectrum.hpp"
#include "kernels/analyses/tangents.hpp"
#include "kernels/analyses/variational.hpp"

namespace dyn {

template <class Settings>
struct FlowLyapunov : TangentAnalysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  static constexpr int vectors = Settings::exponents - (Settings::last_from_volume ? 1 : 0);

  Tangents<larger(vectors, 1), System::dimension> tangents;
  Wide volume;
  Wide rounds;
  Spectrum<Settings> spectrum;

  template <class Visitor>
  DYN_INLINE void fields(Visitor& visit) {
    if constexpr (vectors > 0) tangents.fields(visit);
    visit(volume, this->began, rounds);
    spectrum.fields(visit);
  }

  DYN_INLINE void reset(const Here&) {
    tangents.reset();
    spectrum.reset();
    volume = rounds = 0.0;
    this->began = -1.0;
  }
  DYN_INLINE void attach(const Here&) { recent_volume_ = Real(0); }

  DYN_INLINE Real attempt(const Step& step, const Wide& after, const Mask& live) {
    const Mask begins = this->begin_with(step, after, live);
    if (any(begins)) {
      if constexpr (vectors > 0) tangents.revive(begins);
      if constexpr (System::steady && vectors > 0) orthogonalise(begins);
      recent_volume_ = select(begins, Real(0), recent_volume_);
      tangents.start_measuring(begins);
      volume = select(begins, Wide(0.0), volume);
      rounds = select(begins, Wide(0.0), rounds);
    }
    return variational_.attempt(step, tangents.vector, System::steady ? recent_volume_ : Real(0));
  }

  DYN_INLINE void follow(const Step& step, const Real& cut, const Wide&, const Mask& lanes) {
    auto moved = tangents;
    const Real growth = variational_.advance(cut, moved.vector);
    if constexpr (Settings::last_from_volume && System::steady) {
      recent_volume_ = select(lanes, growth, recent_volume_);
    } else if constexpr (Settings::last_from_volume) {
      volume = select(lanes, volume + widen(growth), volume);
    }
    if constexpr (vectors > 0) {
      tangents.take_where(lanes, moved);
      orthogonalise(Settings::every_step ? lanes : this->due(step, lanes));
    }
  }

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const {
    return Settings::every_step ? no_lanes() : TangentAnalysis<Settings>::may_cruise_to(elapsed, after);
  }
  DYN_INLINE void glide(const Step& step) {
    Variational<Settings, smaller(vectors, decltype(tangents)::own_count), Settings::last_from_volume>
        carrier;
    carrier.attempt(step, tangents.vector, recent_volume_);
    recent_volume_ = carrier.advance(Real(1), tangents.vector);
  }
  DYN_INLINE void split() { tangents.split(); }
  DYN_INLINE void join(const crew::Company& company) { tangents.join(company); }
  DYN_INLINE Mask tidy(bool) {
    if constexpr (vectors > 1) rounds = rounds + Wide(1.0);
    return vectors > 0 ? tangents.orthogonalise_quickly() : no_lanes();
  }

  template <class Jump>
  DYN_INLINE void cross(const Jump& jump) {
    auto moved = tangents;
    DYN_UNROLL
    for (int k = 0; k < vectors; ++k) jump.carry(moved.vector[k]);
    // A reset can flatten a direction to nothing. That is for good, unlike a loss to rounding in one step.
    moved.orthogonalise_after_jump(jump.lanes);
    tangents.take_where(jump.lanes, moved);
  }

  DYN_INLINE void settle() {
    if constexpr (vectors > 0) tangents.settle();
    if constexpr (Settings::last_from_volume && System::steady) volume = volume + widen(recent_volume_);
    recent_volume_ = Real(0);
  }

  DYN_INLINE void reach(const Wide& elapsed, const Mask& going) {
    // A derivative that is not finite within the transient says nothing of the exponents.
    if constexpr (vectors > 0) tangents.revive(going && this->began < Wide(0.0));
    if constexpr (Spectrum<Settings>::has_errors) {
      const Wide time = elapsed - this->began;
      const Mask due = going && this->began >= Wide(0.0) && spectrum.block_is_over(time, this->duration());
      if (any(due)) end_blocks(time, due);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    double growth[Settings::exponents];
    measure(tangents, index, growth);
    spectrum.store(context, index, outcome, growth, lane(this->duration(), index));
  }

 private:
  DYN_INLINE void measure(const decltype(tangents)& of, int index, double* growth) const {
    DYN_UNROLL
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
      spectrum.end_block(index, growth, lane(time, index));
    });
  }

  Variational<Settings, vectors, Settings::last_from_volume> variational_;
  Real recent_volume_;

  DYN_INLINE void orthogonalise(Mask lanes) {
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
};

}  // namespace dyn
