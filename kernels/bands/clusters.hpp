// Counts the bands among the states in a grid. An empty stretch is a gap only if it would hold many states at
// the density found beside it. So each visited cell reaches as far as it must to have that many states around
// it, and is joined to all visited cells within its reach.
#pragma once

#include "kernels/analyses/components.hpp"
#include "kernels/bands/frame.hpp"

namespace dyn {

// A gap is certain if it is wider than so many states beside it, and likely from the lower number on.
constexpr u32 states_for_certain_gap = 40;
constexpr u32 states_for_likely_gap = 20;

// A cell has a bit for each class of states, so that states that repeat count once. Rounding puts chaotic
// orbits on long cycles, in single precision within thousands of steps, and they would otherwise seem dense.
DYN_INLINE u32 mark_of(double state) { return 1U << (bit_cast<u64>(state) * 0x9e3779b97f4a7c15ULL >> 59); }
constexpr u32 all_marks = ~0U;

// All threads of the team make the same calls. Its scratch must hold two words for each cell.
template <class Settings>
class Clusters {
 public:
  DYN_INLINE Clusters(const Frame<Settings>& frame, const u32* marks, const BundleTeam& team)
      : frame_(frame), marks_(marks), team_(team) {
    int spread = 0;
    for (int i = 0; i < rank; ++i) {
      cells_ *= frame.bins[i];
      spread += frame.bins[i] > 1 ? 1 : 0;
    }
    // No box is to have much over 10,000 cells.
    farthest_ = spread <= 1   ? cells_
                : spread == 2 ? 50
                : spread == 3 ? 10
                : spread == 4 ? 4
                : spread == 5 ? 2
                              : 1;
    parent_ = team.scratch;
    reach_ = team.scratch + cells_;
    each_visited([&](u32 cell) { parent_[cell] = cell, reach_[cell] = 1; });
  }

  // Somewhat fewer than the different states, and far fewer where they crowd.
  DYN_INLINE u64 marks() const {
    u64 sum = 0;
    each_visited([&](u32 cell) { sum += states_in(cell); });
    return team_.sum(sum);
  }

  // `states` may only rise from call to call, since the groups of the last call are joined further. A group
  // counts only if some cell of it has that many states in reach.
  DYN_INLINE u32 count(u32 states) const {
    each_visited([&](u32 cell) { link(cell, states); });
    each_visited([&](u32 cell) {
      if ((reach_[cell] & stray) == 0) merge_or(reach_ + Forest::root(parent_, cell), holds_band);
    });
    u64 found = 0;
    each_visited([&](u32 cell) {
      found += (read_shared(reach_ + cell) & holds_band) != 0 ? 1 : 0;
      reach_[cell] = read_shared(reach_ + cell) & ~(stray | holds_band);
    });
    return static_cast<u32>(team_.sum(found));
  }

 private:
  static constexpr int rank = Settings::rank;
  // Flags beside a cell's reach.
  static constexpr u32 stray = 1U << 30;
  static constexpr u32 holds_band = 1U << 31;

  const Frame<Settings>& frame_;
  const u32* marks_;
  const BundleTeam& team_;
  u32 cells_ = 1;
  u32 farthest_;
  u32* parent_;
  u32* reach_;

  // It takes about 130 states to set all marks.
  DYN_INLINE u32 states_in(u32 cell) const {
    return marks_[cell] == all_marks ? 128 : scalar::count_bits(marks_[cell]);
  }

  template <class F>
  DYN_INLINE void each_visited(F&& visit) const {
    for (u32 cell = team_.rank; cell < cells_; cell += team_.size) {
      if (marks_[cell] != 0) visit(cell);
    }
    BundleTeam::sync();
  }

  // Calls visit(cell) for the box of cells within `reach` of the bins `centre`.
  template <int Axis = 0, class F>
  DYN_INLINE void each_within(const i32* centre, i32 reach, u32 row, F&& visit) const {
    if constexpr (Axis == rank) {
      visit(row);
    } else {
      const auto bins = static_cast<i32>(frame_.bins[Axis]);
      const bool wraps = Settings::is_angle(Axis) != 0 && frame_.circumference[Axis] > 0 && 2 * reach < bins;
      const bool all = Settings::is_angle(Axis) != 0 && frame_.circumference[Axis] > 0 && !wraps;
      const i32 first = wraps ? centre[Axis] - reach : all ? 0 : larger(centre[Axis] - reach, 0);
      const i32 last = wraps ? centre[Axis] + reach
                       : all ? bins - 1
                             : smaller(centre[Axis] + reach, bins - 1);
      DYN_ROLLED
      for (i32 bin = first; bin <= last; ++bin)
        each_within<Axis + 1>(centre, reach, row * bins + (wraps ? (bin + bins) % bins : bin), visit);
    }
  }

  DYN_INLINE void link(u32 cell, u32 states) const {
    i32 centre[rank];
    u32 rest = cell;
    DYN_UNROLL
    for (int i = rank - 1; i >= 0; rest /= frame_.bins[i--])
      centre[i] = static_cast<i32>(rest % frame_.bins[i]);
    u32 reach = reach_[cell];
    u64 around = 0;
    for (;; reach = smaller(reach + 1 + reach / 4, farthest_)) {
      around = 0;
      each_within(centre, static_cast<i32>(reach), 0, [&](u32 other) { around += states_in(other); });
      if (around >= states || reach >= farthest_) break;
    }
    reach_[cell] = around >= states ? reach : reach | stray;
    u32 root = Forest::root(parent_, cell);
    each_within(centre, static_cast<i32>(reach), 0, [&](u32 other) {
      if (marks_[other] == 0 || Forest::read(parent_, other) == root) return;
      Forest::join(parent_, root, other);
      root = Forest::root(parent_, root);
    });
  }
};

}  // namespace dyn
