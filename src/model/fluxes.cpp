#include "model/fluxes.hpp"

#include <algorithm>

#include "model/derivative.hpp"

namespace dynscan {

Node Fluxes::divergence(Node placeholder) {
  const Vector& vector = flux(placeholder);
  Node sum = no_node;
  for (int axis = field_.first_axis(); axis < 3; ++axis) {
    const Node own = g_.opaque(outflow(vector, axis));
    // A flux of gradients or of odd differences makes a second derivative, and any other a first one.
    const Node rest = vector.rest[axis];
    if (!vector.parts.empty() || (rest != no_node && differences_.holds_odd_one(rest, axis))) {
      differences_.note(own, {vector.parts.empty() ? rest : vector.parts[0].potential, axis, 2});
    } else if (rest != no_node) {
      differences_.note(own, {rest, axis, 1});
    }
    sum = sum == no_node ? own : g_.add(sum, own);
  }
  sum = g_.opaque(sum);
  for (const auto& [potential, factor] : vector.parts) {
    differences_.inherit(sum, potential);
    differences_.inherit(sum, factor);
  }
  return sum;
}

// The divergence's part along one axis.
Node Fluxes::outflow(const Vector& flux, int axis) {
  const bool periodic = field_.axes[axis].edge == dyn::edge_periodic;
  const Node next = through_next_face(flux, axis);
  // On a ring, the last site and the first must give the face between them the same position.
  const auto face = [&](int site) {
    return g_.opaque(leaves_.moved(next, [&](const Leaf& read) {
      const Node there = leaves_.shifted(leaves_.leaf(read), along(axis, site));
      return periodic && read.kind == dyn::leaf_coordinate && read.index == axis ? wrapped(there, axis)
                                                                                 : there;
    }));
  };
  const Node behind = face(-1);
  const Node ahead = face(0);
  Node net = g_.subtract(ahead, behind);
  // An end site has half a cell.
  for (int end = 0; end < 2 && !periodic; ++end) {
    const Node outer = g_.opaque(through_end(flux, axis, end));
    const Node half = end == 0 ? g_.subtract(ahead, outer) : g_.subtract(outer, behind);
    net = g_.select(leaves_.is_from_end(axis, end), g_.add(half, half), net);
  }
  return g_.multiply(g_.divide(g_.number(1), field_.axes[axis].spacing), net);
}

Node Fluxes::through_next_face(const Vector& flux, int axis) {
  const Node per_length = g_.divide(g_.number(1), field_.axes[axis].spacing);
  Node sum = flux.rest[axis] == no_node ? no_node : at_next_face(flux.rest[axis], axis);
  for (const auto& [potential, factor] : flux.parts) {
    const Node here = g_.opaque(potential);
    const Node rise = g_.subtract(leaves_.shifted(here, along(axis, 1)), here);
    const Node part = g_.multiply(g_.multiply(conductance(factor, axis), per_length), rise);
    sum = sum == no_node ? part : g_.add(sum, part);
  }
  return sum == no_node ? g_.number(0) : sum;
}

// Nothing passes a reflecting end. At any other, the flux is what the field there and its slope give.
Node Fluxes::through_end(const Vector& flux, int axis, int end) {
  if (field_.axes[axis].ends[end].reflects) return g_.number(0);
  Node sum = flux.rest[axis] == no_node ? g_.number(0) : flux.rest[axis];
  for (const auto& [potential, factor] : flux.parts) {
    // A factor that jumps at the end itself, as floor(x) does at a whole number, has its value from inside.
    constexpr double inside = 1.0 / 1024;
    Node value = factor;
    if (jumps_along(factor, axis))
      value =
          with_index(value, axis, g_.add(leaves_.index_along(axis), g_.number(end == 0 ? inside : -inside)));
    value = over_face(value, factor, axis);
    sum = g_.add(sum, g_.multiply(value, slope_at_end(potential, axis, end)));
  }
  return sum;
}

// By the chain rule, from the slopes of the variables. The values beyond an end are such that a central
// difference there is the boundary's derivative. For a held variable it is only of first order, so where
// that slope can drive the flux of a free variable, it is taken from three sites inside.
Node Fluxes::slope_at_end(Node potential, int axis, int end) {
  const Field::End& condition = field_.axes[axis].ends[end];
  const Node per_length = g_.divide(g_.number(1), field_.axes[axis].spacing);
  const int inward = end == 0 ? 1 : -1;
  Nodes slopes(field_.leaves.size(), no_node);
  for (const Node node : g_.needed_by({potential})) {
    if (g_[node].op != Op::state) continue;
    const int index = g_[node].index;
    const Leaf read = field_.leaves[index];
    if (read.kind == dyn::leaf_coordinate && read.index == axis) slopes[index] = per_length;
    if (read.kind != dyn::leaf_value) continue;
    const auto rise = [&](int from, int to) {
      const Node first = leaves_.shifted(node, along(axis, inward * from));
      return g_.subtract(leaves_.shifted(node, along(axis, inward * to)), first);
    };
    Node over_two_cells = no_node;
    if (!condition.holds_all() && condition.held[read.index] && read.offset[axis] == 0) {
      const Node near = g_.multiply(g_.number(4), rise(0, 1));
      over_two_cells = g_.subtract(near, rise(0, 2));
    } else {
      over_two_cells = rise(-1, 1);
    }
    slopes[index] = g_.multiply(g_.multiply(g_.number(0.5 * inward), per_length), over_two_cells);
  }
  return derivatives(g_, {potential}, slopes)[0];
}

// The term of the face's position, and of the variables' means over the two sites.
Node Fluxes::at_next_face(Node term, int axis) {
  const auto halfway = [&](const Leaf& read) {
    const Node here = leaves_.leaf(read);
    if (read.kind == dyn::leaf_coordinate && read.index == axis) return g_.add(here, g_.number(0.5));
    if (read.kind != dyn::leaf_value) return here;
    const Node sum = g_.add(here, leaves_.shifted(here, along(axis, 1)));
    return g_.multiply(g_.number(0.5), sum);
  };
  return leaves_.moved(term, halfway, differences_.at_next_face(term, axis));
}

// A gradient's factor at the next face. Where it may jump with position, the two halves of the way to the
// next site conduct in series, and the two halves of the face side by side. That is exact for layers that
// meet at a site or at a face, and never asks for the factor at such a place, where rounding would choose.
Node Fluxes::conductance(Node factor, int axis) {
  Node value = at_next_face(factor, axis);
  if (jumps_along(factor, axis)) {
    const Node index = leaves_.index_along(axis);
    const Node a = with_index(value, axis, g_.add(index, g_.number(-0.25)));
    const Node b = with_index(value, axis, g_.add(index, g_.number(0.25)));
    // The harmonic mean, in a form that cannot overflow, and is 0 between opposite signs.
    const Node size_a = g_.call(Op::abs, a);
    const Node size_b = g_.call(Op::abs, b);
    const Node sizes = g_.add(size_a, size_b);
    const Node first = g_.multiply(a, g_.divide(size_b, sizes));
    const Node mean = g_.add(first, g_.multiply(b, g_.divide(size_a, sizes)));
    const Node zero = g_.number(0);
    value = g_.select(g_.compare(Op::equal, sizes, zero), zero, mean);
  }
  return over_face(value, factor, axis);
}

// The mean of a factor's value over the two halves of a face, if the factor may jump along that face.
Node Fluxes::over_face(Node value, Node factor, int axis) {
  for (int across = field_.first_axis(); across < 3; ++across) {
    if (across == axis || !jumps_along(factor, across)) continue;
    const auto half = [&](int end) {
      const Node index = g_.add(leaves_.index_along(across), g_.number(end == 0 ? -0.25 : 0.25));
      // An end site's face has only its inner half.
      const Node inside = field_.axes[across].edge == dyn::edge_periodic
                              ? wrapped(index, across)
                              : g_.select(leaves_.is_from_end(across, end),
                                          g_.add(index, g_.number(end == 0 ? 0.5 : -0.5)), index);
      return g_.opaque(with_index(value, across, inside));
    };
    const Node low = half(0);
    const Node both = g_.add(low, half(1));
    value = g_.multiply(g_.number(0.5), both);
  }
  return value;
}

bool Fluxes::jumps_along(Node term, int axis) const {
  const std::vector<std::size_t> read = leaves_of(field_, g_, jumps_in(g_, {term}));
  return std::any_of(read.begin(), read.end(), [&](std::size_t index) {
    return field_.leaves[index] == Leaf{dyn::leaf_coordinate, axis};
  });
}

Node Fluxes::with_index(Node term, int axis, Node index) {
  return leaves_.moved(term, [&](const Leaf& read) {
    return read == Leaf{dyn::leaf_coordinate, axis} ? index : leaves_.leaf(read);
  });
}

// An index that lies less than a ring's length outside it, brought back.
Node Fluxes::wrapped(Node index, int axis) {
  const Node sites = g_.number(field_.axes[axis].sites);
  const Node below = g_.compare(Op::less, index, g_.number(0));
  const Node raised = g_.add(index, sites);
  const Node within = g_.compare(Op::less, index, sites);
  return g_.select(below, raised, g_.select(within, index, g_.subtract(index, sites)));
}

}  // namespace dynscan
