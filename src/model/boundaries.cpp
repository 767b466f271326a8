#include "model/boundaries.hpp"

#include <cmath>

namespace dynscan {
namespace {

// Whether the plain mirror image that a kernel reads is right for a leaf at that end of the axis.
bool is_plain_mirror(const FieldLeaves& leaves, const Leaf& read, int axis) {
  const Field::Axis& own = leaves.field.axes[axis];
  if (read.offset[axis] == 0 || own.edge != dyn::edge_even) return true;
  const Field::End& end = own.ends[read.offset[axis] < 0 ? 0 : 1];
  return !end.held[read.index] && leaves.graph.number_of(end.values[read.index]) == 0.0;
}

// What a leaf stands for at the sites from which it reaches past an end of the axis, and at all others.
Node with_ghosts(FieldLeaves& leaves, const Leaf& read, int axis) {
  Graph& g = leaves.graph;
  Node value = leaves.leaf(read);
  // Beyond a corner, the last axis's condition must be taken at the mirrored site, whose position the
  // kernel's mirror would not give it.
  if (read.kind != dyn::leaf_value ||
      (is_plain_mirror(leaves, read, axis) && is_plain_mirror(leaves, read, 2)))
    return value;
  const int reach = std::abs(read.offset[axis]);
  const int end = read.offset[axis] < 0 ? 0 : 1;
  const Field::End& condition = leaves.field.axes[axis].ends[end];
  for (int distance = 0; distance < reach; ++distance) {
    const auto inside = [&](int depth) {
      Offset offset = read.offset;
      offset[axis] = end == 0 ? depth - distance : distance - depth;
      return offset;
    };
    const int depth = reach - distance;
    const Node mirrored = leaves.leaf({dyn::leaf_value, read.index, inside(depth)});
    Node ghost = no_node;
    if (condition.held[read.index]) {
      const Node at_end = leaves.leaf({dyn::leaf_value, read.index, inside(0)});
      ghost = g.subtract(g.add(at_end, at_end), mirrored);
    } else {
      const Node span = g.multiply(g.number(2 * depth), leaves.field.axes[axis].spacing);
      ghost = g.add(mirrored, g.multiply(span, leaves.shifted(condition.values[read.index], inside(0))));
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
