// The cells on which agents act.
//
// Agents read cells all over the lattice, and with thousands of lattices no cache of a GPU would hold them.
// So while all cells are small whole numbers and nothing but agents changes them, the agents act on a copy in
// bytes, which fits in shared memory. As soon as a value does not fit, they go on with the cells themselves.
// The results are the same either way.
#pragma once

#include "kernels/agents/colony.hpp"
#include "kernels/field/tiles.hpp"

namespace dyn {

// All threads of the squad call each function.
template <class System>
class Board {
  using Grid = Sites<System>;
  using Byte = signed char;
  static constexpr u64 cells = u64{System::dimension} * Grid::padded;

 public:
  static constexpr bool agents_alone =
      !System::has_site_rule && !System::has_block_rule && System::turn_means == 0;
  // A smaller lattice is in a GPU's shared memory as it is.
  static constexpr bool has_copy =
      agents_alone && cells <= 40 << 10 && cells * sizeof(Scalar) > on_chip_bytes;

  // The squad is going to take so many turns.
  DYN_INLINE Board(Scalar* state, double turns) : state_(state) {
    if (!has_copy || turns < cells) return;
    Mask misfit = no_lanes();
    each_cell([&](u32 offset, const Mask& valid) {
      const Real values = load(state_ + offset);
      misfit = either(misfit, both(valid, !fits(values)));
      const Int whole = truncate(select(fits(values), values, Real(0)));
      for (int i = 0; i < lane_count; ++i) bytes()[offset + i] = static_cast<Byte>(lane(whole, i));
    });
    in_bytes_ = Squad::vote(misfit) == 0;
    Squad::sync();
  }

  DYN_INLINE bool in_bytes() const { return has_copy && in_bytes_; }

  // Calls use(cells) with the first variable's array, which the others follow.
  template <class F>
  DYN_INLINE void with_cells(F&& use) {
    if constexpr (has_copy) {
      if (in_bytes_) return use(bytes());
    }
    use(state_);
  }

  // Brings the cells up to date, and stops using the copy.
  DYN_INLINE void give_up_copy() {
    if (!in_bytes()) return;
    Squad::sync();
    each_cell([&](u32 offset, const Mask&) {
      store(from_lanes([&](int i) { return static_cast<Scalar>(bytes()[offset + i]); }), state_ + offset);
    });
    in_bytes_ = false;
    Squad::sync();
  }

  // Whether a byte gives back the very bits, which it does not for -0.
  static DYN_INLINE Mask fits(const Real& value) {
    return both(abs(value) <= Real(127), same_bits(value, floor(value) + Real(0)));
  }

 private:
  Scalar* state_;
  bool in_bytes_ = false;

#if DYN_GPU
  static DYN_INLINE Byte* bytes() {
    __shared__ Byte copy[has_copy ? cells : 1];
    return copy;
  }
#else
  Byte copy_[has_copy ? cells : 1];
  DYN_INLINE Byte* bytes() { return copy_; }
#endif

  // With the padding of the rows, which is not `valid`.
  template <class F>
  static DYN_INLINE void each_cell(F&& visit) {
    for (u32 offset = Squad::own_lane(); offset < cells; offset += Squad::width)
      visit(offset, Grid::valid({{0, 0, static_cast<int>(offset % Grid::pitch)}, offset}));
  }
};

}  // namespace dyn
