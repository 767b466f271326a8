// Joins the cells of a bundle's catalogue into attractors. Groups with cells that touch are one attractor, so
// no cell border can split one. The exception keeps a few orbits with vague outlines, and so with large
// cells, from bridging two attractors that many other orbits show to be apart.
#pragma once

#include "kernels/attractors/catalogue.hpp"

namespace dyn {

// All threads of the team make the same calls. Its scratch must hold `CatalogueShape::scratch_words()`.
// Of a cell's coordinates, the first `Features` give its place, and any other the direction of its point.
template <int Features, int Coordinates>
class Groups {
 public:
  DYN_INLINE Groups(const Catalogue& catalogue, const BundleTeam& team)
      : catalogue_(catalogue),
        team_(team),
        slots_(team.scratch + 1),
        group_(slots_ + catalogue.shape.cells),
        choice_(group_ + catalogue.shape.cells),
        uphill_(choice_ + catalogue.shape.cells) {
    if (team.rank == 0) team.scratch[0] = 0;
    BundleTeam::sync();
    DYN_ROLLED
    for (u32 slot = team.rank; slot < catalogue.shape.slots(); slot += team.size) {
      if (catalogue[slot].key != 0) slots_[merge_sum(team.scratch, 1U)] = slot;
    }
    BundleTeam::sync();
    cells = read_shared(team.scratch);
  }

  u32 cells;

  DYN_INLINE Entry& operator[](u32 i) const { return catalogue_[slots_[i]]; }

  // Calls visit(i) for each cell, and waits for the team.
  template <class F>
  DYN_INLINE void each(F&& visit) const {
    DYN_ROLLED
    for (u32 i = team_.rank; i < cells; i += team_.size) visit(i);
    BundleTeam::sync();
  }

  // Afterwards each attractor's root holds all that is known of it. A root with a positive `shadow` is none.
  DYN_INLINE void join() const {
    each([&](u32 i) { join_equals(i); });
    u64 aperiodic_groups = 0;
    each([&](u32 i) {
      group_[i] = catalogue_.root(slots_[i]);
      if (group_[i] != slots_[i]) hand_over(i);
      aperiodic_groups += leads(i) ? 1 : 0;
    });
    if (team_.sum(aperiodic_groups) < 2) return;

    // Each aperiodic group looks up to the largest group that it touches. Following that leads to a summit.
    each([&](u32 i) { choice_[i] = largest_beside(i); });
    each([&](u32 i) {
      if (!leads(i)) return;
      u32 best = slots_[i];
      DYN_ROLLED
      for (u32 k = 0; k < cells; ++k) best = group_[k] == slots_[i] ? larger_group(choice_[k], best) : best;
      uphill_[slots_[i]] = best;
    });
    each([&](u32 i) { choice_[i] = is_aperiodic(i) ? summit_of(group_[i]) : group_[i]; });
    each([&](u32 i) {
      if (straddles(i)) catalogue_[group_[i]].shadow = undecided;
    });
    each([&](u32 i) { join_summits(i); });
    each([&](u32 i) {
      if (leads(i) && read_shared(&(*this)[i].parent) != 0) hand_over(i);
    });
  }

 private:
  // So many orbits that agree with each other, and not with a larger group, are no matter of luck.
  static constexpr u64 fewest_witnesses = 8;
  // The shadow of a group that could belong to either of two attractors.
  static constexpr u64 undecided = 1ULL << 40;

  const Catalogue& catalogue_;
  const BundleTeam& team_;
  u32* slots_;
  u32* group_;   // for each cell: its root once cells of equal size are joined
  u32* choice_;  // for each cell: the largest group that it touches, and later its summit
  u32* uphill_;  // for the slot of each such root

  DYN_INLINE bool is_aperiodic(u32 i) const { return ((*this)[i].key & 1) != 0; }
  DYN_INLINE bool leads(u32 i) const { return is_aperiodic(i) && group_[i] == slots_[i]; }
  DYN_INLINE bool is_well_attested(u32 root) const {
    return read_shared(&catalogue_[root].orbits) >= fewest_witnesses;
  }
  DYN_INLINE bool is_undecided(u32 i) const {
    return read_shared(&catalogue_[group_[i]].shadow) == undecided;
  }

  static DYN_INLINE double size_of(double centre) {
    const auto bits = bit_cast<u64>(centre);
    return bit_cast<double>(((bits >> 52 & 0x7ff) - 51 + scalar::lowest_bit(bits | 1ULL << 52)) << 52);
  }

  // The number of coordinates in which one cell is larger, less those in which it is smaller.
  DYN_INLINE int coarser_by(u32 i, u32 k, bool& equal) const {
    int balance = 0;
    equal = true;
    for (int c = 0; c < Features; ++c) {
      const double own = size_of((*this)[i].centre()[c]);
      const double other = size_of((*this)[k].centre()[c]);
      balance += own > other ? 1 : own < other ? -1 : 0;
      equal = equal && own == other;
    }
    return balance;
  }

  template <int Count = Coordinates>
  DYN_INLINE bool touch(u32 i, u32 k) const {
    const double* a = (*this)[i].centre();
    const double* b = (*this)[k].centre();
    for (int c = Count - 1; c >= 0; --c) {
      const double first = size_of(a[c]);
      const double second = size_of(b[c]);
      if (scalar::abs(a[c] - b[c]) > (first + second + larger(first, second)) / 2) return false;
    }
    return true;
  }

  // Joins the cells of cycles, and aperiodic cells of one size. An aperiodic group that lies mostly beside a
  // cycle's outermost points is still on its way there, which its shadow records.
  DYN_INLINE void join_equals(u32 i) const {
    bool beside_cycle = false;
    DYN_ROLLED
    for (u32 k = 0; k < cells; ++k) {
      if (is_aperiodic(i) != is_aperiodic(k)) {
        beside_cycle = beside_cycle || (is_aperiodic(i) && touch<Features>(i, k));
      } else if (k < i && touch(i, k)) {
        bool equal = true;
        if (is_aperiodic(i)) coarser_by(i, k, equal);
        if (equal) catalogue_.join(slots_[i], slots_[k]);
      }
    }
    (*this)[i].shadow = beside_cycle ? 1 : ~0ULL;
  }

  DYN_INLINE void hand_over(u32 i) const {
    Entry& cell = (*this)[i];
    Entry& root = catalogue_[catalogue_.root(slots_[i])];
    merge_sum(&root.shadow, read_shared(&cell.shadow));
    catalogue_.add(root, cell, cell.point(catalogue_.shape), cell.extent(catalogue_.shape));
  }

  // Ties go to the group with the earlier point, since slots depend on the order of work.
  DYN_INLINE u32 larger_group(u32 a, u32 b) const {
    const u64 first = read_shared(&catalogue_[a].orbits);
    const u64 second = read_shared(&catalogue_[b].orbits);
    if (first != second) return first > second ? a : b;
    return read_shared(&catalogue_[a].first) > read_shared(&catalogue_[b].first) ? a : b;
  }

  DYN_INLINE u32 largest_beside(u32 i) const {
    u32 best = group_[i];
    DYN_ROLLED
    for (u32 k = 0; k < cells && is_aperiodic(i); ++k) {
      if (is_aperiodic(k) && larger_group(group_[k], best) != best && touch(i, k)) best = group_[k];
    }
    return best;
  }

  DYN_INLINE u32 summit_of(u32 root) const {
    while (uphill_[root] != root) root = uphill_[root];
    return root;
  }

  DYN_INLINE bool rivals(u32 i, u32 k) const {
    return is_aperiodic(i) && is_aperiodic(k) && choice_[i] != choice_[k] && touch(i, k);
  }

  DYN_INLINE bool straddles(u32 i) const {
    if (choice_[i] == group_[i] || !is_well_attested(choice_[i])) return false;
    DYN_ROLLED
    for (u32 k = 0; k < cells; ++k) {
      bool equal = false;
      if (rivals(i, k) && is_well_attested(choice_[k]) && coarser_by(i, k, equal) > 0) return true;
    }
    return false;
  }

  DYN_INLINE void join_summits(u32 i) const {
    if (!is_aperiodic(i) || is_undecided(i)) return;
    catalogue_.join(group_[i], choice_[i]);
    DYN_ROLLED
    for (u32 k = 0; k < cells && !is_well_attested(choice_[i]); ++k) {
      if (rivals(i, k) && !is_undecided(k)) catalogue_.join(choice_[i], choice_[k]);
    }
  }
};

}  // namespace dyn
