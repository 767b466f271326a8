// Gives analyses the field inside cells. Its functions are compiled once, however many terms are integrated.
#pragma once

#include "kernels/elements/cell.hpp"

namespace dyn {

template <class System>
class Sampler {
  using Element = Cell<System>;
  using Barycentric = typename Element::Barycentric;
  static constexpr int space = Element::space;

 public:
  Real leaves[System::leaves];  // where it was last moved to

  DYN_PHASE Sampler(const Scaling<space>& box, const double* state, u32 item, int spread)
      : cell_(box, item, spread) {
    cell_.read(state, values_);
  }

  DYN_INLINE InnerSite site() const { return {{{1, 0, 0}, 0}, leaves}; }

  // Returns the point's weight.
  DYN_INLINE Real move_to_point(u32 point) {
    Barycentric at;
    const double weight = Element::point_of_rule(point, at);
    return move_to(at) * Real(weight);
  }

  // Returns a weight in proportion to the cell's volume.
  DYN_INLINE Real move_to_node(int node) {
    Barycentric at;
    unrolled<space + 1>([&](auto k) {
      at[k.value] =
          (Element::end_of(node, 0) == k.value ? 0.5 : 0) + (Element::end_of(node, 1) == k.value ? 0.5 : 0);
    });
    return move_to(at);
  }

  // For lanes that all have the same cell. Returns the position's *depth*: its least barycentric coordinate,
  // which is negative outside the cell.
  DYN_INLINE double move_to_position(const Real* position) {
    Barycentric at;
    locate_if_straight(cell_, position, at);
    move_to(at);
    DYN_ROLLED
    for (int round = 0; round < (System::curved ? 6 : 0); ++round) {
      cell_.approach(position, cell_.place, at);
      move_to(at);
    }
    return lane(depth_of(at), 0);
  }

  // The depth of a position in the cells from `item` on, as if they were straight.
  static DYN_INLINE Real straight_depth(const Scaling<space>& box, u32 item, const Real* position) {
    Barycentric at;
    locate_if_straight(Element(box, item), position, at);
    return depth_of(at);
  }

 private:
  Element cell_;
  typename Element::Values values_;

  DYN_PHASE Real move_to(const Barycentric& at) {
    cell_.move_to(at);
    cell_.describe(values_, leaves);
    return cell_.stretch;
  }

  static DYN_INLINE void locate_if_straight(const Element& cell, const Real* position, Barycentric& at) {
    fill(at, Real(0));
    at[0] = Real(1);
    cell.approach(position, cell.position[0], at);
  }

  static DYN_INLINE Real depth_of(const Barycentric& at) {
    Real least = at[0];
    unrolled<space, 1>([&](auto k) { least = min(least, at[k.value]); });
    return least;
  }
};

}  // namespace dyn
