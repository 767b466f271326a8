// Lyapunov exponents of a flow. The vectors are orthogonalised at every step. Where the whole spectrum of a
// smooth flow is wanted, the last exponent comes from the Jacobian's trace.
#pragma once

#include "kernels/analyses/lyapunov.hpp"
#include "kernels/analyses/variational.hpp"

namespace dyn {

template <class Settings>
struct FlowLyapunov : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Step = FlowStep<System>;
  static constexpr bool follows_flow = true;
  static constexpr bool lands_on_transient = true;
  static constexpr int vectors = Settings::exponents - (Settings::last_from_volume ? 1 : 0);

  Tangents<larger(vectors, 1), System::dimension> tangents;
  Wide volume;
  Wide began;  // negative until then
  Wide rounds;

  template <class Visitor>
  DYN_INLINE void fields(Visitor& visit) {
    if constexpr (vectors > 0) tangents.fields(visit);
    visit(volume, began, rounds);
  }

  DYN_INLINE void reset(const Here&) {
    tangents.reset();
    volume = rounds = 0.0;
    began = -1.0;
  }

  DYN_INLINE void set_course(const Course& course, const Wide&) { length_ = course.length; }

  DYN_INLINE Real attempt(const Step& step, const Wide& after, const Mask& live) {
    const Mask begins = live && began < Wide(0.0) && passes_transient(step, after);
    if (any(begins)) {
      tangents.start_measuring(begins);
      began = select(begins, step.from, began);
      volume = select(begins, Wide(0.0), volume);
      rounds = select(begins, Wide(0.0), rounds);
    }
    return variational_.attempt(step, tangents.vector);
  }

  DYN_INLINE void follow(const Step&, const Real& cut, const Wide&, const Mask& lanes) {
    auto moved = tangents;
    const Real growth = variational_.advance(cut, lanes, moved.vector);
    if constexpr (Settings::last_from_volume) volume = select(lanes, volume + widen(growth), volume);
    if constexpr (vectors > 1) rounds = select(lanes, rounds + Wide(1.0), rounds);
    if constexpr (vectors > 0) {
      moved.template orthogonalise<true>(lanes);
      tangents.take_where(lanes, moved);
    }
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
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    double growth[Settings::exponents];
    DYN_UNROLL
    for (int k = 0; k < vectors; ++k) growth[k] = tangents.log_growth(k, index, lane(rounds, index));
    if constexpr (Settings::last_from_volume) growth[vectors] = lane(volume, index);
    store_spectrum<Settings>(context, index, outcome, growth, lane(length_, index) - lane(began, index));
  }

 private:
  Variational<Settings, vectors, Settings::last_from_volume> variational_;
  Wide length_;
};

}  // namespace dyn
