// Lyapunov exponents of a system file, which has no derivatives: nearby orbits are followed, and every few
// steps brought back to orthogonal offsets of a fixed length (Wolf et al., Physica D 16 (1985) 285).
#pragma once

#include "kernels/analyses/exponents.hpp"
#include "kernels/analyses/tangents.hpp"
#include "kernels/orbit/repeats.hpp"

namespace dyn {

struct NearbyKeys {
  DYN_KEY(Count, every);       // steps in a round
  DYN_KEY(Rounded, distance);  // of the neighbours, at the start of a round
};

template <class Settings>
struct NearbyLyapunov : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  using Memory = typename System::Memory;
  static constexpr int count = Settings::exponents;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks =
      observer | Hook::before_step | when(Exponents<Settings>::has_errors, Hook::next_mark | Hook::mark);

  Real neighbour[count][dimension];
  Memory memory[count];
  Real growth[count];  // times two to the power of `doublings`
  Wide doublings[count];
  Wide lost[count];  // the rounds in which rounding left nothing of an offset
  u64 since_round;
  Exponents<Settings> estimates;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(neighbour, growth, doublings, lost, since_round);
    DYN_UNROLL
    for (int k = 0; k < count; ++k) memory[k].serialise(visit);
    estimates.serialise(visit);
  }

  DYN_INLINE void reset(const Here&) {
    DYN_UNROLL
    for (int k = 0; k < count; ++k) fill(neighbour[k], Real(not_a_number()));
    fill(memory, Memory{});
    fill(growth, Real(1));
    fill(doublings, Wide(0.0));
    fill(lost, Wide(0.0));
    estimates.reset();
    since_round = 0;
  }

  template <bool Measuring>
  DYN_INLINE void before_step(const Here& context, const Real* x, const Moment& at) {
    if (at.step == Settings::prepare_from() ||
        (Measuring ? at.step == Settings::begin() : since_round == Settings::every()))
      pull_back<false>(context, x, at);
    DYN_UNROLL
    for (int k = 0; k < count; ++k) {
      Moment own = at;
      own.memory = memory + k;
      apply_map(context, neighbour[k], own);
    }
    ++since_round;
  }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask&) {
    if (since_round == Settings::every() || seen.at.step == System::steps())
      pull_back<true>(context, seen.value, seen.at);
  }

  static DYN_INLINE u64 next_mark(u64 step) { return Exponents<Settings>::next_mark(step); }
  DYN_COLD void mark(const Here&, u64 step, const Mask& lanes) {
    for_each_lane(lanes, [&](int index) {
      double total[count];
      estimates.end_block(index, total, measure(index, step - since_round, total));
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    double total[count];
    estimates.store(context, index, outcome, total, measure(index, System::steps(), total));
  }

 private:
  DYN_INLINE double measure(int index, u64 step, double* total) const {
    const auto steps = static_cast<double>(step - Settings::begin());
    DYN_UNROLL
    for (int k = 0; k < count; ++k) {
      total[k] = lane(doublings[k], index) * log_of_two + scalar::log(lane(growth[k], index));
      if (total[k] < infinity() && 2 * lane(lost[k], index) > steps / Settings::every())
        total[k] = -infinity();
    }
    return steps;
  }

  // The offsets are in units of the distance. Real variables of the memory belong to the state as much as
  // `x` does, and take part in every combination of offsets, though not in their length.
  template <bool Measuring>
  DYN_INLINE void pull_back(const Here& context, const Real* x, const Moment& at) {
    const Scalar distance = Settings::distance();
    const Memory& own = *static_cast<const Memory*>(at.memory);
    Real offset[count][dimension];
    Real size = Real(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) size = greater(abs(x[i]), size);
    const Real resolution = greater(size * Real(epsilon / 2 / distance), Real(epsilon * epsilon));

    DYN_UNROLL
    for (int k = 0; k < count; ++k) {
      difference(context, neighbour[k], x, offset[k]);
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) offset[k][i] = offset[k][i] * Real(1 / distance);
      const Real length = separate(k, offset, own, all_lanes());
      const Mask vanished = length < resolution;
      const Mask unusable = vanished || !is_finite(length);
      Real scale = Real(1) / length;
      if (any(unusable)) {
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i)
          offset[k][i] = select(unusable, Real(generic_component(k, i)), offset[k][i]);
        for_each_lane(unusable, [&](int index) { memory[k].of[index] = own.of[index]; });
        scale = select(unusable, Real(1) / separate(k, offset, own, unusable), scale);
      }
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) {
        offset[k][i] = offset[k][i] * scale;
        neighbour[k][i] = fma(offset[k][i], Real(distance), x[i]);
      }
      add_to_memory(k, k, scale - Real(1), own);
      if constexpr (Measuring) count_growth(k, select(vanished, resolution, length), vanished, resolution);
    }
    since_round = 0;
  }

  DYN_INLINE void count_growth(int k, const Real& factor, const Mask& vanished, const Real& resolution) {
    Int removed = 0;
    growth[k] = growth[k] * factor;
    growth[k] = growth[k] * take_exponent(growth[k], removed);
    // Beside so large a state, a neighbour is the orbit itself.
    doublings[k] = select(resolution > Real(0.25), Wide(not_a_number()), doublings[k] + widen(removed));
    lost[k] = select(vanished, lost[k] + Wide(1.0), lost[k]);
  }

  // Takes the earlier directions out of offset k, and returns the length that is left.
  DYN_INLINE Real separate(int k, Real (&offset)[count][dimension], const Memory& own, const Mask& lanes) {
    DYN_UNROLL
    for (int j = 0; j < k; ++j) {
      const Real share = select(lanes, dot(offset[k], offset[j]), Real(0));
      DYN_UNROLL
      for (int i = 0; i < dimension; ++i) offset[k][i] = fma(-share, offset[j][i], offset[k][i]);
      add_to_memory(k, j, -share, own);
    }
    return sqrt(dot(offset[k], offset[k]));
  }

  DYN_INLINE void add_to_memory(int k, int other, const Real& share, const Memory& own) {
    for (int index = 0; index < lane_count; ++index) {
      const Scalar weight = lane(share, index);
      const auto add = [&]<class T>(T& value, const T& added, const T& main) {
        if constexpr (is_real<T>) {
          if (weight != 0) value += weight * (added - main);
        } else {
          value = main;
        }
      };
      Memory::each(add, memory[k].of[index], memory[other].of[index], own.of[index]);
    }
  }
};

}  // namespace dyn
