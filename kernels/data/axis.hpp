// One axis of gridded data, as a kernel sees it. The host fills these in.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// So close to a node, as a share of the cell, a place counts as lying on it. An orbit that runs along the
// edge of the data, or along a coast, then does not fall off through rounding.
constexpr double node_slack = 1e-3;

// The stretch from one node up to the next.
struct GridCell {
  double start, end;
  double per_width;
};

// The four cubic B-splines that are not 0 in a cell. Spline k is the sum of power[p][k] (x - start)^p.
struct SplineCell {
  double power[4][4];
};

struct GridAxis {
  const GridCell* cells;
  const SplineCell* splines;  // if it is cubic
  u64 stride;                 // between the values at one node and the next
  double last_cell;           // its number
  double first, last;         // the nodes at the ends
  double low, high;           // those, with the slack
  double density;             // cells in a unit of length, on average
  // If the period is not 0, places are taken to the one period that begins at `origin`.
  double period, per_period, origin;

  // Finds the cell that holds `x`, and moves `x` into it. Returns false if it lies outside, or is NaN.
  DYN_INLINE bool locate(double& x, int& cell) const {
    if (period != 0) x = scalar::fma(-period, scalar::floor((x - origin) * per_period), x);
    // With even spacing the guess is nearly always right.
    const double guess = (x - first) * density;
    cell = static_cast<int>(guess > 0 ? smaller(guess, last_cell) : 0);
    if (__builtin_expect(x >= cells[cell].start && x < cells[cell].end, 1)) return true;
    if (!(x >= low && x <= high)) return false;
    x = smaller(larger(x, first), last);
    cell = 0;
    DYN_ROLLED
    for (int left = static_cast<int>(last_cell) + 1; left > 1; left -= left / 2)
      cell += cells[cell + left / 2].start <= x ? left / 2 : 0;
    return true;
  }
};

// Which derivative is wanted is told by a *code*, with two bits for the order along each axis.
DYN_INLINE constexpr int order_along(int axis, int code) { return (code >> (2 * axis)) & 3; }

// Why data have no value at a place. An argument that lies outside axis k gives gap_outside + k.
enum Gap { gap_none, gap_missing, gap_outside };

}  // namespace dyn
