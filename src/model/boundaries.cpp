#include "model/boundaries.hpp"

#include <cmath>

namespace dynscan {
namespace {

// What a leaf stands for at the sites from which it reaches past an end of the axis, and at all others.
Node with_ghosts(FieldLeaves& leaves, const Leaf& read, int axis) {
  Graph& g = leaves.graph;
  const Node mirrored = leaves.leaf(read);
  if (read.kind != dyn::leaf_value || read.offset[axis] == 0) return mirrored;
  const int reach = std::abs(read.offset[axis]);
  const int end = read.offset[axis] < 0 ? 0 : 1;
  const Field::End& condition = leaves.field.axes[axis].ends[end];
  const bool held = condition.held[read.index];
  const Node given = condition.values[read.index];
  if (!held && g.number_of(given) == 0.0) return mirrored;
  Node value = mirrored;
  for (int distance = 0; distance < reach; ++distance) {
    Offset to_end = read.offset;
    to_end[axis] = end == 0 ? -distance : distance;
    Node ghost = no_node;
    if (held) {
      const Node at_end = leaves.leaf({dyn::leaf_value, read.index, to_end});
      ghost = g.subtract(g.add(at_end, at_end), mirrored);
    } else {
      const Node span = g.multiply(g.number(2 * (reach - distance)), leaves.field.axes[axis].spacing);
      ghost = g.add(mirrored, g.multiply(span, leaves.shifted(given, to_end)));
    }
    value = g.select(leaves.is_from_end(axis, end, distance), ghost, value);
  }
  return value;
}

}  // namespace

// Axis after axis, so that the second gives the values beyond a corner that the first has asked for.
Node with_boundaries(FieldLeaves& leaves, Node term) {
  for (int axis = leaves.field.first_axis(); axis < 3; ++axis) {
    if (leaves.field.axes[axis].edge != dyn::edge_even) continue;
    term = leaves.replaced(term, [&](const Leaf& read) { return with_ghosts(leaves, read, axis); });
  }
  return term;
}

}  // namespace dynscan
