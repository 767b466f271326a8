// Finds orbits whose state repeats bit for bit. Such an orbit of an autonomous, noise-free map is
// periodic from then on, so most of its remaining steps need not be taken.
#pragma once

#include "kernels/orbit/context.hpp"

namespace dyn {

// Divergence is tested, sums are settled and orbits may pause at multiples of this step number.
constexpr u32 block_steps = 512;

template <class System>
DYN_INLINE void apply_map(const Context<System>& context, Real (&x)[System::dimension], const Moment& at) {
  Real next[System::dimension];
  System::step(context.constant, x, at, next);
  copy(next, x);
}

// The state at each power of two is kept as an anchor, and compared with those of a window after it.
template <class System>
struct Repeats {
  using State = Real[System::dimension];
  static constexpr bool cheap = System::step_cost < 8;

  State anchor;
  Real length;   // of the cycle; 0 while none is known, -1 if it must not be skipped
  Mask checked;  // the whole cycle is known to lie within the bound

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(anchor, length, checked);
  }

  DYN_INLINE void reset(const State& x) {
    copy(x, anchor);
    length = Real(0);
    checked = no_lanes();
  }

  DYN_INLINE void reached(u64 n, const State& x) {
    if ((n & (n - 1)) == 0) copy(x, anchor);
  }

  // Comparing costs a cheap map as much as half a step, and confirming several steps. Early in its orbit
  // it only glances: for one block, and for cycles that all lanes of the group run into.
  static DYN_INLINE bool glances(u64 n) { return cheap && n < (1 << 17); }

  static DYN_INLINE bool in_window(u64 n) {
    if (n < block_steps) return false;
    if (glances(n)) return (n & (n - 1)) == 0;
    const u64 anchored_at = 1ULL << scalar::highest_bit(n);
    return n - anchored_at < smaller<u64>(cheap ? anchored_at / 16 : anchored_at, System::longest_cycle);
  }

  // The inner loop compares one variable. Where that matched, its `count` steps from `x` at step `n`
  // are taken again, to compare them all and to see at which step.
  DYN_COLD void confirm(const Context<System>& context, const State& from, u64 n, u32 count, Mask suspects) {
    State x;
    copy(from, x);
    const auto past_anchor = static_cast<u32>(n - (1ULL << scalar::highest_bit(n)));
    for (u32 i = 1; i <= count && any(suspects); ++i) {
      apply_map(context, x, Moment{});
      Mask same = suspects;
      DYN_UNROLL
      for (int k = 0; k < System::dimension; ++k) same = same && same_bits(x[k], anchor[k]);
      length = select(same, Real(static_cast<Scalar>(past_anchor + i)), length);
      suspects = suspects && !same;
    }
  }

  DYN_INLINE u32 longest(const Mask& lanes) const {
    Scalar most = 0;
    for_each_lane(lanes, [&](int i) { most = larger(most, lane(length, i)); });
    return static_cast<u32>(most);
  }

  // A cycle that leaves the bound between two tests would be caught by a later one, so it is not skipped.
  DYN_COLD bool stay_within_bound(const Context<System>& context, const State& from, const Mask& lanes) {
    if (!any(lanes && !checked)) return true;
    State x;
    copy(from, x);
    Mask inside = lanes;
    for (u32 i = longest(lanes); i != 0; --i) {
      apply_map(context, x, Moment{});
      inside = both(inside, within_bound<System>(x));
    }
    checked = checked || inside;
    length = select(lanes && !inside, Real(-1), length);
    return !any(lanes && !inside);
  }
};

}  // namespace dyn
