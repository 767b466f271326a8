#include "model/elements/point_terms.hpp"

#include <algorithm>

#include "model/derivative.hpp"

namespace dynscan {

// Jets move with the state, like a site's values. All else is given, like its indices.
void PointTerms::declare_leaves() {
  for (int index = 0; index < layout.count(); ++index)
    field.leaves.push_back({index < layout.position(0) ? dyn::leaf_value : dyn::leaf_coordinate, index});
}

Node PointTerms::derivative(Node term, int axis, bool second_order) const {
  Nodes direction(field.leaves.size(), no_node);
  direction[layout.position(axis)] = graph.number(1);
  for (int v = 0; v < layout.variables; ++v) {
    direction[v] = gradient(v, axis);
    for (int other = 0; other < layout.space && second_order; ++other)
      direction[layout.jet(v, 1 + other)] = leaf(layout.jet(v, layout.second_part(axis, other)));
  }
  return derivatives(graph, {term}, direction)[0];
}

Nodes PointTerms::slopes(const Nodes& terms, int index) const {
  Nodes direction(field.leaves.size(), no_node);
  direction[index] = graph.number(1);
  return derivatives(graph, terms, direction);
}

bool PointTerms::uses_gradients(const Nodes& terms) const {
  return std::ranges::any_of(leaves_of(field, graph, terms), [&](std::size_t index) {
    return field.leaves[index].kind == dyn::leaf_value && field.leaves[index].index >= layout.variables;
  });
}

bool PointTerms::jumps(Node term) const {
  Nodes found = jumps_in(graph, {term});
  for (const Node node : graph.needed_by({term})) {
    if (graph[node].op == Op::entry) found.push_back(node);
  }
  return (graph.depends(found) & on_state) != 0;
}

}  // namespace dynscan
