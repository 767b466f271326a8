// The standard deviation of each variable and recorded term: over a map's measured states, or a flow's time.
#pragma once

#include "kernels/analyses/statistics.hpp"
#include "kernels/flow/step.hpp"

namespace dyn {

// It sums the distances from a centre, and their squares. The centre follows the mean, so no digits are lost
// if a value varies little beside its offset.
template <class Settings>
struct Deviation : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr int count = System::observables;
  static constexpr Hooks hooks = observer | Hook::settle;

  Wide weight;          // steps or time
  Wide centred_weight;  // when the centres last moved
  Wide centre[count], distances[count], squares[count];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(weight, centred_weight, centre, distances, squares);
  }

  DYN_INLINE void reset(const Here&) {
    weight = centred_weight = 0.0;
    fill(centre, Wide(0.0));
    fill(distances, Wide(0.0));
    fill(squares, Wide(0.0));
  }

  DYN_INLINE void observe(const Here&, const Sample<System>& seen, const Mask& live) {
    add(seen, Wide(1.0), live);
  }

  // Moves the centres to the means, whenever the weight has doubled.
  DYN_INLINE void settle() {
    const Mask due = weight > centred_weight + centred_weight;
    if (!any(due)) return;
    centred_weight = select(due, weight, centred_weight);
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      const Wide mean = centre[i] + distances[i] / weight;
      const Wide shift = mean - centre[i];
      const Wide rest = fma(-weight, shift, distances[i]);
      squares[i] = select(due, fma(-shift, distances[i] + rest, squares[i]), squares[i]);
      distances[i] = select(due, rest, distances[i]);
      centre[i] = select(due, mean, centre[i]);
    }
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      const double offset = lane(distances[i], index) / lane(weight, index);
      store_deviation<Settings>(context, index, i, outcome,
                                lane(squares[i], index) / lane(weight, index) - offset * offset);
    }
  }

 protected:
  DYN_INLINE void add(const Sample<System>& seen, const Wide& share, const Mask& lanes) {
    const Mask is_first = both(lanes, weight == Wide(0.0));
    DYN_UNROLL
    for (int i = 0; i < count; ++i) {
      centre[i] = select(is_first, widen(seen.value[i]), centre[i]);
      const Wide distance = widen(seen.value[i]) - centre[i];
      distances[i] = select(lanes, fma(share, distance, distances[i]), distances[i]);
      squares[i] = select(lanes, fma(share * distance, distance, squares[i]), squares[i]);
    }
    weight = select(lanes, weight + share, weight);
  }
};

// Gauss's rule over each step's interpolant.
template <class Settings>
struct FlowDeviation : Deviation<Settings> {
  static constexpr Hooks hooks = follower | when(false, Hook::observe | Hook::settle);

  DYN_INLINE Mask may_cruise_to(const Wide& elapsed, const Wide& after) const { return elapsed < after; }

  DYN_INLINE void follow(const FlowStep<typename Settings::System>& step, const Real& cut, const Wide& after,
                         const Mask& accepted) {
    const Wide length = step.elapsed(cut) - greater(step.from, after);
    const Mask lanes = accepted && length > Wide(0.0);
    if (!any(lanes)) return;
    const Real first = step.theta_of(after);
    DYN_ROLLED
    for (int node = 0; node < Settings::gauss_nodes; ++node) {
      this->add(step.sample(fma(Real(Settings::gauss_node(node)), cut - first, first)),
                length * Wide(Settings::gauss_weight(node)), known_live(lanes));
    }
    this->settle();
  }
};

}  // namespace dyn
