// Gridded data: a function of 1 to 4 coordinates, given by its values at the nodes of a rectangular grid.
// Planning knows only the axes. The values are read when a device loads the kernel, and only those in the
// *window* that the scan can reach.
#pragma once

#include "data/source.hpp"
#include "kernels/data/axis.hpp"
#include "model/intervals.hpp"

namespace dynscan {

// The nodes of an axis that are loaded.
struct AxisWindow {
  std::vector<double> nodes;
  // For each place along the loaded array, its index in the source. A spline has a coefficient beyond each
  // end, which gets `no_index`.
  std::vector<u64> indices;
  Interval allowed;   // the nodes' range, with the slack
  double origin = 0;  // see dyn::GridAxis

  static constexpr u64 no_index = ~u64{0};
};

struct GriddedAxis {
  std::size_t dimension = 0;  // of the source
  std::vector<double> nodes;  // rising; if it is periodic, those of one period
  bool descending = false;    // in the source
  double period = 0;          // 0 if it has none
  u64 left_out = 0;           // the source's highest nodes, which repeat those of the period before
  bool cubic = false;
  Interval within;  // the part that the config keeps
  AxisWindow window;

  // Keeps the nodes that arguments in this range need. The last axis must be stored without gaps.
  void choose_window(Interval needed, bool is_last);
  // The nodes at the ends of the part that is kept; unbounded if that goes all the way round.
  Interval extent() const;
  // Whether an argument lies on the data.
  bool covers(double x) const;

 private:
  // Those of a periodic axis are numbered on beyond both ends.
  double node(std::int64_t number) const;
  std::int64_t last_node_up_to(double x) const;
  std::pair<std::int64_t, std::int64_t> nodes_around(const Interval& range) const;
};

struct Gridded {
  GridSource source;
  std::vector<GriddedAxis> axes;  // A dimension of size 1 has none.
  std::optional<double> filler;   // stands in for missing values
  bool in_floats = false;         // how the values are held

  const SourceAxis& source_of(const GriddedAxis& axis) const { return source.axes[axis.dimension]; }
  bool is_used() const { return !axes[0].window.nodes.empty(); }
  double loaded_bytes() const;
  // "u(time, lat, lon)"
  std::string call_text(const std::string& name) const;
  // "time 0 to 378, lat 20 to 60, lon with the period 360"
  std::string extent_text() const;
  // For two that configs state alike, and whose referenced files are the same.
  bool has_same_values(const Gridded& other) const;

  // All but the addresses.
  dyn::GridAxis view_of(std::size_t axis) const;
  // The window's values, and then the cells and the splines of each axis.
  std::vector<DataBlock> load() const;
};

}  // namespace dynscan
