#include "refine/levels.hpp"

#include <map>

namespace dynscan {
namespace {

// a * b / c, rounded down.
u64 scaled(u64 a, u64 b, u64 c) {
  return (a | b) >> 32 == 0 ? a * b / c : static_cast<u64>(static_cast<__uint128_t>(a) * b / c);
}

bool begins_earlier(const Range& a, const Range& b) { return a.begin < b.begin; }

Runs joined(const Runs& sorted) {
  Runs runs;
  for (const Range& run : sorted) extend(runs, run);
  return runs;
}

// Each box of `from` stands for a box of `to`, whose sides `image(axis, side)` gives.
template <class Image>
Runs mapped(const Runs& runs, const Extents& from, const Extents& to, Image image) {
  Runs all;
  // Runs go to the same or to later lines than those before them did. So few lines are open at a time, and
  // sorting those is much faster than sorting all.
  std::map<u64, Runs> open;
  const auto close_before = [&](u64 line) {
    for (; !open.empty() && open.begin()->first < line; open.erase(open.begin())) {
      std::sort(open.begin()->second.begin(), open.begin()->second.end(), begins_earlier);
      for (const Range& run : open.begin()->second) extend(all, run);
    }
  };
  for (const Range& run : runs) {
    for_each_line(run, from, [&](u64 i, u64 j, Range part) {
      const std::array<Range, refined_axes> box{image(0, {i, i + 1}), image(1, {j, j + 1}), image(2, part)};
      close_before(to[0] == 1 ? box[1].begin : box[0].begin * to[1]);
      for (u64 layer = box[0].begin; layer < box[0].end; ++layer) {
        for (u64 line = layer * to[1] + box[1].begin; line < layer * to[1] + box[1].end; ++line)
          open[line].push_back({line * to[2] + box[2].begin, line * to[2] + box[2].end});
      }
    });
  }
  close_before(~u64{0});
  return all;
}

}  // namespace

void extend(Runs& runs, Range added) {
  if (runs.empty() || runs.back().end < added.begin) return runs.push_back(added);
  runs.back().end = std::max(runs.back().end, added.end);
}

Runs united(Runs a, const Runs& b) {
  const auto middle = a.insert(a.end(), b.begin(), b.end());
  std::inplace_merge(a.begin(), middle, a.end(), begins_earlier);
  return joined(a);
}

Runs subtracted(const Runs& a, const Runs& b) {
  Runs rest;
  auto hole = b.begin();
  for (Range run : a) {
    for (; hole != b.end() && hole->begin < run.end; ++hole) {
      if (hole->begin > run.begin) rest.push_back({run.begin, hole->begin});
      run.begin = std::max(run.begin, hole->end);
      if (hole->end >= run.end) break;
    }
    if (run.begin < run.end) rest.push_back(run);
  }
  return rest;
}

Levels::Levels(const Refine& refine) : few_points_(std::min<u64>(refine.start, 16)) {
  std::copy_backward(refine.shape.begin(), refine.shape.end(), points_.end());
  for (u64 side = refine.start - 1;; side *= 2, ++finest_) {
    Extents& cells = cells_.emplace_back();
    for (std::size_t axis = 0; axis < refined_axes; ++axis)
      cells[axis] = corners_along(axis) == 1 ? points_[axis] : std::min(points_[axis] - 1, side);
    if (side + 1 >= std::ranges::max(points_)) return;
  }
}

Extents Levels::nodes(int level) const {
  Extents nodes = cells(level);
  for (std::size_t axis = 0; axis < refined_axes; ++axis) nodes[axis] += corners_along(axis) - 1;
  return nodes;
}

u64 Levels::place(int level, std::size_t axis, u64 node) const {
  const u64 count = cells(level)[axis];
  return count + 1 >= points_[axis] ? node : scaled(node, points_[axis] - 1, count);
}

u64 Levels::cell_at(int level, std::size_t axis, u64 place) const {
  const u64 count = cells(level)[axis];
  if (count + 1 >= points_[axis]) return std::min(place, count - 1);
  const u64 cell = std::min(scaled(place + 1, count, points_[axis] - 1), count - 1);
  return this->place(level, axis, cell) <= place ? cell : cell - 1;
}

Runs Levels::corners(int level, const Runs& cells) const {
  const Extents to = nodes(level);
  return mapped(cells, this->cells(level), to, [&](std::size_t axis, Range side) {
    return Range{side.begin, side.end + corners_along(axis) - 1};
  });
}

Runs Levels::widened(int level, const Runs& cells, u64 radius) const {
  if (radius == 0) return cells;
  const Extents& extents = this->cells(level);
  return mapped(cells, extents, extents, [&](std::size_t axis, Range side) {
    return Range{side.begin - std::min(side.begin, radius), std::min(side.end + radius, extents[axis])};
  });
}

Runs Levels::closed(int level, const Runs& cells, u64 radius) const {
  const Runs wide = widened(level, cells, radius);
  return subtracted(wide, widened(level, subtracted(widened(level, wide, 1), wide), radius));
}

Runs Levels::halved(int level, const Runs& cells) const {
  const Extents& to = this->cells(level + 1);
  return mapped(cells, this->cells(level), to, [&](std::size_t axis, Range side) {
    if (to[axis] < points_[axis] - 1) return Range{2 * side.begin, 2 * side.end};
    return Range{place(level, axis, side.begin), place(level, axis, side.end)};
  });
}

void paint(const Levels& levels, const std::vector<Coat>& coats, Range sites,
           const std::function<void(Range, u64)>& visit) {
  const Extents& points = levels.points();
  for_each_line(sites, points, [&](u64 i, u64 j, Range part) {
    const u64 first_site = (i * points[1] + j) * points[2];
    for (const auto& [level, strokes] : coats) {
      const Extents& cells = levels.cells(level);
      const u64 line = (levels.cell_at(level, 0, i) * cells[1] + levels.cell_at(level, 1, j)) * cells[2];
      const u64 first = line + levels.cell_at(level, 2, part.begin);
      const u64 last = line + levels.cell_at(level, 2, part.end - 1);
      auto stroke = std::partition_point(strokes.begin(), strokes.end(),
                                         [&](const Stroke& each) { return each.cells.end <= first; });
      for (; stroke != strokes.end() && stroke->cells.begin <= last; ++stroke) {
        const u64 begin = std::max(levels.place(level, 2, stroke->cells.begin - line), part.begin);
        const u64 end =
            stroke->cells.end > last ? part.end : levels.place(level, 2, stroke->cells.end - line);
        visit({first_site + begin, first_site + end}, stroke->value);
      }
    }
  });
}

}  // namespace dynscan
