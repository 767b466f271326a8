#include "scan/field/corners.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dynscan {
namespace {

// The ends of a range; of a list or a table, the rows with each column's extremes.
std::vector<u64> extreme_indices(const Axis& axis) {
  std::vector<u64> indices{0, axis.points - 1};
  if (axis.kind == Axis::Kind::linear || axis.kind == Axis::Kind::geometric) return indices;
  if (axis.targets.empty()) return {0};
  indices.assign(2 * axis.targets.size(), 0);
  // A sample may have no end of points, and its first ones come close to its extremes.
  const u64 rows = axis.is_sample() ? std::min<u64>(axis.points, 1 << 14) : axis.points;
  for (u64 row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if ((axis.value(row, i / 2) < axis.value(indices[i], i / 2)) == (i % 2 == 0)) indices[i] = row;
    }
  }
  return indices;
}

double value_at(const Pattern& pattern, const Offset& site) {
  std::size_t place = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int within = site[axis] - pattern.corner[axis];
    if (within < 0 || within >= pattern.shape[axis]) return 0;
    place = place * pattern.shape[axis] + within;
  }
  return pattern.values[place];
}

}  // namespace

std::vector<Corner> corners_of(const Scan& scan) {
  constexpr u64 most_corners = 32;
  std::vector<std::vector<u64>> extremes;
  u64 count = 1;
  for (const Axis& axis : scan.axes)
    count = std::min(most_corners, count * extremes.emplace_back(extreme_indices(axis)).size());
  std::vector<Corner> corners(count);
  for (u64 number = 0; number < count; ++number) {
    Corner& corner = corners[number];
    u64 rest = number;
    for (std::size_t i = 0; i < scan.axes.size(); rest /= extremes[i++].size()) {
      for (std::size_t column = 0; column < scan.axes[i].targets.size(); ++column) {
        corner.inputs.push_back(scan.axes[i].value(extremes[i][rest % extremes[i].size()], column));
        corner.place += fmt::format("{} {} = {:g}", corner.place.empty() ? " at" : ",",
                                    scan.axes[i].targets[column], corner.inputs.back());
      }
    }
  }
  return corners;
}

std::vector<double> values_at(const Field& field, const Graph& graph, const Nodes& terms,
                              const Circumstances& at) {
  return graph.values(terms, [&](Node node) -> std::optional<double> {
    const Term& term = graph[node];
    if (term.op == Op::input) return at.inputs[term.index];
    if (term.op == Op::time) return at.time;
    if (term.op == Op::uniform || term.op == Op::point_uniform) return 0.5;
    if (term.op == Op::normal || term.op == Op::point_normal) return 0;
    if (term.op != Op::state) return std::nullopt;
    const Leaf& leaf = field.leaves[term.index];
    if (leaf.kind == dyn::leaf_pattern) return value_at(field.patterns[leaf.index], at.site);
    if (leaf.kind == dyn::leaf_coordinate) return at.site[leaf.index];
    return at.leaves.empty() ? 0 : at.leaves[term.index];
  });
}

}  // namespace dynscan
