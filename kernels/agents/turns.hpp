// The turns of as many consecutive agents as a squad has lanes.
//
// Agents act in order, and each sees all that those before it did. Yet most are too far apart to matter to
// each other. So the lanes work out all their turns at once, from the lattice as it is. A turn is *stale* if
// an earlier one of the squad changes anything on which it may rest. The turns before the first stale one are
// carried out, and the next squad begins with that agent. This gives exactly what one agent after the other
// would, whatever the number of lanes, as random draws depend on the agent and the step alone.
#pragma once

#include "kernels/agents/view.hpp"

namespace dyn {

template <class System>
class Turns {
  using Grid = Sites<System>;
  static constexpr int variables = System::dimension;
  static constexpr int values = System::own_values;
  static constexpr u32 counts =
      (variables - 1) * Grid::padded;  // where the array of the agents' counts begins

 public:
  // For the agents from `first` on, of which there are `left`. Returns how many have acted: at least one.
  template <class Field>
  DYN_INLINE u32 take(const Field& field, Board<System>& board, u32 first, u32 left, bool& diverged) {
    const Colony<System>& colony = field.colony;
    const u32 own = first + Squad::own_lane();
    from_ = colony.places_from(own);
    View<System, used_in_turn> view;
    view.look(field, board, from_, own, field.n + 1);
    System::turn(field.context.constant, view.x, view.moment(field.n, field.n + 1), out_);

    const u32 present = Squad::first(smaller(left, Squad::width));
    Mask changes = no_lanes();
    Mask within = all_lanes();
    each_set([&](auto v) {
      out_[v.value] = out_[v.value] + Real(0);  // A byte has no -0.
      changes = either(changes, out_[v.value] != view.x[v.value]);
      within = both(within, abs(out_[v.value]) <= Real(System::bound()));
    });
    changers_ = Squad::vote(changes) & present;
    walkers_ = Squad::vote(find_targets(within)) & present;
    if (board.in_bytes() && outgrows_bytes(board)) board.give_up_copy();

    u32 count = 0;
    board.with_cells([&](auto* cells) DYN_INLINED { count = carry_out(cells, smaller(left, Squad::width)); });
    const Mask acted = Squad::mask(Squad::first(count));
    const Mask moved = Squad::mask(movers_);
    Places<System>::each_axis([&](auto axis) {
      store(select(moved, to_.index[axis.value], from_.index[axis.value]), colony.places(axis.value) + own);
    });
    unrolled<values>([&](auto k) {
      const Real value = select(moved, out_[variables + values + k.value], out_[variables + k.value]);
      within = both(within, abs(value) <= Real(System::bound()));
      store(select(acted, value, load(colony.values(k.value) + own)), colony.values(k.value) + own);
    });
    diverged = diverged || any(both(acted, !within));
    Squad::sync();
    return count;
  }

 private:
  Places<System> from_, to_;
  Int from_offset_, to_offset_;
  Real out_[variables + 2 * values + 3];
  // Sets of lanes: those that change a cell, that want to move, and that did.
  u32 changers_, walkers_, movers_;

  // Calls visit(variable) for those that a turn can set.
  template <class F>
  static DYN_INLINE void each_set(F&& visit) {
    unrolled<variables>([&](auto v) DYN_INLINED {
      if constexpr (System::is_set(v.value) != 0) visit(v);
    });
  }

  // Returns the lanes that want to go to another site of the lattice. Those whose step is no number, or too
  // long to be exact, are taken from `within`.
  DYN_INLINE Mask find_targets(Mask& within) {
    Mask possible = all_lanes();
    to_ = from_;
    Places<System>::each_axis([&](auto axis) {
      const Real& step = out_[variables + 2 * values + axis.value];
      const Real size = static_cast<Scalar>(System::shape(axis.value));
      const Mask is_step = abs(step) < Real(1 << 24);
      Real index = from_.index[axis.value] + select(is_step, step, Real(0));
      const auto is_outside = [&] { return either(index < Real(0), index >= size); };
      if constexpr (System::edge(axis.value) == edge_periodic) {
        index = select(index < Real(0), index + size, select(index >= size, index - size, index));
        if (__builtin_expect(any(is_outside()), 0)) index = mod(index, size);
      } else {
        possible = both(possible, !is_outside());
        index = select(is_outside(), Real(0), index);
      }
      within = both(within, is_step);
      to_.index[axis.value] = index;
    });
    from_offset_ = from_.offsets();
    to_offset_ = to_.offsets();
    return both(possible, !(from_offset_ == to_offset_));
  }

  DYN_INLINE bool outgrows_bytes(Board<System>& board) const {
    Mask misfit = no_lanes();
    each_set([&](auto v) { misfit = either(misfit, !Board<System>::fits(out_[v.value])); });
    if constexpr (!System::exclusive) {
      board.with_cells([&](const auto* cells) {
        const Real crowd =
            from_lanes([&](int i) { return static_cast<Scalar>(cells[counts + lane(to_offset_, i)]); });
        misfit = either(misfit, crowd > Real(127 - Squad::width));
      });
    }
    return (Squad::vote(misfit) & (changers_ | walkers_)) != 0;
  }

  // The lanes whose turns may have read a site.
  DYN_INLINE Mask can_see(const Scalar (&site)[3]) const {
    Mask near = all_lanes();
    Places<System>::each_axis([&](auto axis) {
      constexpr int sight = System::sight(axis.value);
      const Real gap = abs(from_.index[axis.value] - Real(site[axis.value]));
      const Mask around = System::edge(axis.value) == edge_periodic
                              ? gap >= Real(static_cast<Scalar>(System::shape(axis.value) - sight))
                              : no_lanes();
      near = both(near, either(gap <= Real(sight), around));
    });
    return near;
  }

  // The same for the site that one of the squad's lanes has in `places`.
  DYN_INLINE Mask can_see(const Places<System>& places, int other) const {
    Scalar site[3] = {};
    Places<System>::each_axis(
        [&](auto axis) { site[axis.value] = of_lane(places.index[axis.value], other); });
    return can_see(site);
  }

  // The lanes whose turns may have read what another's changes.
  DYN_INLINE Mask misled_by(int other, bool changes, bool moves) const {
    Mask misled = no_lanes();
    if (changes || (System::sees_moves && moves)) misled = can_see(from_, other);
    if (System::sees_moves && moves) misled = either(misled, can_see(to_, other));
    return misled;
  }

  // These three are for one of the thread's own lanes.
  template <class Cell>
  DYN_INLINE bool has_room(const Cell* cells, int i) const {
    return !System::exclusive || cells[counts + lane(to_offset_, i)] == 0;
  }

  template <class Cell>
  DYN_INLINE void set_cells(Cell* cells, int i) const {
    each_set([&](auto v) {
      cells[v.value * Grid::padded + lane(from_offset_, i)] = static_cast<Cell>(lane(out_[v.value], i));
    });
  }

  template <class Cell>
  DYN_INLINE void move(Cell* cells, int i) const {
    Cell* from = cells + lane(from_offset_, i);
    Cell* to = cells + lane(to_offset_, i);
    from[counts] = System::exclusive ? 0 : from[counts] - 1;
    to[counts] = System::exclusive ? 1 : to[counts] + 1;
    unrolled<variables>([&](auto v) DYN_INLINED {
      if constexpr (System::is_taken(v.value) != 0)
        exchange(from[v.value * Grid::padded], to[v.value * Grid::padded]);
    });
  }

#if DYN_GPU
  template <class T>
  static DYN_INLINE T of_lane(T value, int other) {
    return __shfl_sync(~0U, value, other);
  }

  // All lanes write at once. So a turn is also stale if its move meets a site that an earlier one changes.
  template <class Cell>
  DYN_INLINE u32 carry_out(Cell* cells, u32 count) {
    const bool walks = Squad::mask(walkers_);
    movers_ = Squad::vote(walks && has_room(cells, 0));
    const Int last_offset = Squad::mask(movers_) ? to_offset_ : from_offset_;
    u32 misleaders = 0;  // the lanes that matter to this one
    for (u32 rest = changers_ | (System::sees_moves ? movers_ : 0); rest != 0; rest &= rest - 1) {
      const int other = __ffs(static_cast<int>(rest)) - 1;
      if (misled_by(other, (changers_ >> other & 1) != 0, (movers_ >> other & 1) != 0))
        misleaders |= 1U << other;
    }
    _Pragma("unroll") for (int other = 0; other < 31; ++other) {
      const Int left = of_lane(from_offset_, other);
      const Int reached = of_lane(last_offset, other);
      const bool meets = (left == to_offset_) | (reached == to_offset_) |
                         (!System::exclusive & ((left == from_offset_) | (reached == from_offset_)));
      if (walks & meets) misleaders |= 1U << other & (changers_ | movers_);
    }
    const u32 stale = Squad::vote((misleaders & Squad::first(Squad::own_lane())) != 0);
    if (stale != 0) count = smaller<u32>(count, __ffs(static_cast<int>(stale)) - 1);
    movers_ &= Squad::first(count);
    Squad::sync();
    if (Squad::mask(changers_ & Squad::first(count))) set_cells(cells, 0);
    if (Squad::mask(movers_)) move(cells, 0);
    return count;
  }
#else
  static DYN_INLINE Scalar of_lane(const Real& values, int other) { return lane(values, other); }

  // One lane after the other, so each finds its target as those before it left it.
  template <class Cell>
  DYN_INLINE u32 carry_out(Cell* cells, u32 count) {
    u32 stale = 1U << count;
    u32 movers = 0;
    for (u32 rest = changers_ | walkers_; rest != 0; rest &= rest - 1) {
      const int i = scalar::lowest_bit(rest);
      const u32 later = ~1U << i;
      if ((stale & ~later) != 0) break;
      const bool changes = (changers_ >> i & 1) != 0;
      const bool moves = (walkers_ >> i & 1) != 0 && has_room(cells, i);
      if (changes) set_cells(cells, i);
      if (moves) move(cells, i);
      movers |= u32{moves} << i;
      stale |= Squad::vote(misled_by(i, changes, moves)) & later;
    }
    movers_ = movers;
    return scalar::lowest_bit(stale);
  }
#endif
};

}  // namespace dyn
