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
};

// Which derivative is wanted is told by a *code*, with two bits for the order along each axis.
DYN_INLINE constexpr int order_along(int axis, int code) { return (code >> (2 * axis)) & 3; }

// Why data have no value at a place. An argument that lies outside axis k gives gap_outside + k.
enum Gap { gap_none, gap_missing, gap_outside };

}  // namespace dyn
