// The grids of a refinement, from the coarsest to the scan's own, and sets of their cells.
//
// Each level halves the cells of the one before, as far as an axis has points. A cell's corners are *nodes*.
// Cells and nodes are numbered row by row within their level, and a node of one level is one of all later
// ones.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "scan/scan.hpp"

namespace dynscan {

// Fewer axes are led by ones of a single point.
constexpr std::size_t refined_axes = 3;
using Extents = std::array<u64, refined_axes>;

// Runs of numbers, in order and apart.
using Runs = std::vector<Range>;

Runs united(Runs a, const Runs& b);
Runs subtracted(const Runs& a, const Runs& b);
// Adds a run that begins no earlier than the last one.
void extend(Runs& runs, Range added);

// Calls visit(i, j, part) for each part of the run that lies in one line along the last axis.
template <class Visit>
void for_each_line(Range run, const Extents& extents, Visit visit) {
  for (u64 line = run.begin / extents[2]; line * extents[2] < run.end; ++line) {
    const u64 first = line * extents[2];
    visit(line / extents[1], line % extents[1],
          Range{std::max(run.begin, first) - first, std::min(run.end - first, extents[2])});
  }
}

class Levels {
 public:
  explicit Levels(const Refine& refine);

  int finest() const { return finest_; }
  const Extents& points() const { return points_; }
  u64 sites() const { return points_[0] * points_[1] * points_[2]; }
  const Extents& cells(int level) const { return cells_[static_cast<std::size_t>(level)]; }
  Extents nodes(int level) const;
  // The corners that a cell has along an axis. Where that has only a few points, they may well be far apart,
  // and each has cells of its own.
  u64 corners_along(std::size_t axis) const { return points_[axis] <= few_points_ ? 1 : 2; }

  // A node's index along the scan's axis.
  u64 place(int level, std::size_t axis, u64 node) const;
  u64 site_of(int level, u64 i, u64 j, u64 k) const {
    return (place(level, 0, i) * points_[1] + place(level, 1, j)) * points_[2] + place(level, 2, k);
  }
  // A cell holds the places from its first node up to its second, and the last cell that one too.
  u64 cell_at(int level, std::size_t axis, u64 place) const;

  Runs corners(int level, const Runs& cells) const;
  // With the cells that lie within `radius` along each axis.
  Runs widened(int level, const Runs& cells, u64 radius) const;
  // With the gaps between them that are up to twice `radius` wide.
  Runs closed(int level, const Runs& cells, u64 radius) const;
  // The cells of the next level that these fall into.
  Runs halved(int level, const Runs& cells) const;

 private:
  Extents points_{1, 1, 1};
  std::vector<Extents> cells_;
  u64 few_points_;
  int finest_ = 0;
};

// Neighbouring cells of one line whose sites are all inferred to be of one class.
struct Stroke {
  Range cells;
  u64 value = 0;
};

// The strokes of one level, in order. A later coat covers an earlier one.
struct Coat {
  int level = 0;
  std::span<const Stroke> strokes;
};

// Calls visit(sites, value) for the strokes that touch these sites, coat after coat.
void paint(const Levels& levels, const std::vector<Coat>& coats, Range sites,
           const std::function<void(Range, u64)>& visit);

}  // namespace dynscan
