// Cubic splines in B-splines, whose knots are the nodes of an axis. On a grid, each axis is fitted in turn.
#pragma once

#include <span>
#include <vector>

#include "kernels/data/axis.hpp"

namespace dynscan {

// The B-splines of one cell. A single node has a cell too, in which the spline is constant.
dyn::SplineCell spline_cell(std::span<const double> nodes, std::size_t cell);

// Fits lines of values along one axis, which has two nodes or more.
class SplineFitter {
 public:
  explicit SplineFitter(std::span<const double> nodes);

  // `line` has the value at each node, and one more place at either end. They become the coefficients. Each
  // stretch between missing values gets a spline of its own, with the not-a-knot condition at its ends.
  void fit(std::span<double> line);

 private:
  void fit_stretch(std::span<double> line, std::size_t first, std::size_t count);
  void find_slopes(std::size_t first, std::size_t count);
  void eliminate(std::size_t first, std::size_t count);

  std::vector<double> widths_, per_widths_;  // of the cells
  std::vector<double> secants_, slopes_;     // in a stretch
  // The slopes' tridiagonal system after elimination. Most lines have the same stretch as the one before.
  std::vector<double> below_, above_, per_pivot_;
  std::pair<std::size_t, std::size_t> eliminated_;
};

}  // namespace dynscan
