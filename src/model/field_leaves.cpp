#include "model/field_leaves.hpp"

#include <fmt/core.h>

#include <cmath>

namespace dynscan {

using Refusal = Scope::Extension::Refusal;

Offset along(int axis, int distance) {
  Offset offset{};
  offset.at(static_cast<std::size_t>(axis)) = distance;
  return offset;
}

FieldLeaves::FieldLeaves(Field& of, Graph& in, std::size_t variables) : field(of), graph(in) {
  for (std::size_t i = 0; i < variables; ++i) leaf({dyn::leaf_value, static_cast<int>(i)});
}

Node FieldLeaves::leaf(Leaf leaf) {
  constexpr std::size_t most_leaves = 512;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int sites = field.axes[axis].sites;
    if (field.axes[axis].edge == dyn::edge_periodic) leaf.offset[axis] %= sites;
    if (std::abs(leaf.offset[axis]) < sites) continue;
    throw Refusal{fmt::format("a neighbour {} sites away", std::abs(leaf.offset[axis])),
                  fmt::format("the field has only {} along {}", sites, field.axes[axis].name)};
  }
  if (!leaves_.contains(leaf)) {
    if (leaves_.size() == most_leaves)
      throw Refusal{"too many neighbours", fmt::format("a site may read {} values", most_leaves)};
    leaves_[leaf] = graph.leaf(Op::state, static_cast<int>(field.leaves.size()));
    field.leaves.push_back(leaf);
  }
  return leaves_.at(leaf);
}

Node FieldLeaves::is_from_end(int axis, int end, int distance) {
  const Node index = index_along(axis);
  return graph.compare(Op::equal, index,
                       graph.number(end == 0 ? distance : field.axes[axis].sites - 1 - distance));
}

Node FieldLeaves::replaced(Node term, const Replacement& replacement, std::map<Node, Node> images) {
  constexpr std::size_t most_nodes = 1'000'000;
  if (graph.size() > most_nodes)
    throw Refusal{"too many operations", "keep a part of the term in a variable"};
  images[no_node] = no_node;
  for (const Node node : graph.needed_by({term}, [&](Node part) { return images.contains(part); })) {
    if (images.contains(node)) continue;
    const Term own = graph[node];
    const std::array operands{images[own.operands[0]], images[own.operands[1]], images[own.operands[2]]};
    images[node] = own.op == Op::state ? replacement(Leaf(field.leaves[static_cast<std::size_t>(own.index)]))
                                       : graph.with_operands(node, operands);
  }
  return images[term];
}

Node FieldLeaves::moved(Node term, const Replacement& replacement, std::map<Node, Node> images) {
  if ((graph[term].depends & on_noise) != 0)
    throw Refusal{"a neighbour's random number", "keep it in a variable, and read that"};
  return replaced(term, replacement, std::move(images));
}

Node FieldLeaves::shifted(Node term, Offset offset) {
  if (offset == Offset{}) return term;
  return moved(term, [&](Leaf read) {
    for (std::size_t axis = 0; axis < 3 && read.kind == dyn::leaf_value; ++axis)
      read.offset[axis] += offset[axis];
    if (read.kind != dyn::leaf_coordinate || offset[read.index] == 0) return leaf(read);
    const Field::Axis& axis = field.axes[read.index];
    // A mirror shows a site's index along with its values, so the kernel finds both in the same way.
    if (axis.edge == dyn::edge_mirror) {
      read.offset[read.index] += offset[read.index];
      return leaf(read);
    }
    const Node index = graph.add(leaf(read), graph.number(offset[read.index]));
    // A PDE's terms are differentiated, so they must not jump where the axis wraps.
    return axis.edge == dyn::edge_periodic && !field.continuous
               ? graph.call(Op::mod, index, graph.number(axis.sites))
               : index;
  });
}

}  // namespace dynscan
