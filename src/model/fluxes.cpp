#include "model/fluxes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/derivative.hpp"

namespace dynscan {

using Refusal = Scope::Extension::Refusal;

Node Fluxes::scalar(Node node) const {
  if (!is_vector(node)) return node;
  throw Refusal{"a vector where a number is needed",
                fmt::format("a vector belongs inside div(...), as in div(D*grad(u)); one component of "
                            "grad(u) is u_{}",
                            field_.axes[field_.first_axis()].name)};
}

// A field has no other use for direction leaves.
Node Fluxes::placeholder(Vector vector) {
  const Node node = g_.leaf(Op::direction, static_cast<int>(vectors_.size()));
  vectors_[node] = std::move(vector);
  return node;
}

Node Fluxes::gradient(Node potential) {
  return placeholder({.parts = {{g_.as_real(scalar(potential)), g_.number(1)}}});
}

Node Fluxes::from_components(const Nodes& components) {
  Vector vector;
  for (int axis = field_.first_axis(); axis < 3; ++axis)
    vector.rest[axis] = g_.as_real(scalar(components[axis - field_.first_axis()]));
  return placeholder(vector);
}

// In one dimension, a number beside a vector is a vector's only component.
Fluxes::Vector Fluxes::as_vector(Node node) {
  if (is_vector(node)) return vectors_.at(node);
  if (g_.number_of(node) == 0.0) return {};
  if (field_.rank == 1) return {.rest = {no_node, no_node, g_.as_real(node)}};
  throw Refusal{"a number beside a vector", "give it a direction, as in D*grad(u) - u*vector(a, b)"};
}

// Gradients of the same potential share one factor, so that a coefficient that is written piece by piece is
// averaged as a whole.
Node Fluxes::combined(const Vector& a, const Vector& b, const Combination& combination) {
  const auto factor_in = [](const Vector& vector, Node potential) {
    const auto found = std::find_if(vector.parts.begin(), vector.parts.end(),
                                    [&](const Vector::Part& part) { return part.potential == potential; });
    return found == vector.parts.end() ? no_node : found->factor;
  };
  Vector result;
  for (const Vector* side : {&a, &b}) {
    for (const auto& [potential, factor] : side->parts) {
      if (factor_in(result, potential) != no_node) continue;
      result.parts.push_back({potential, combination(factor_in(a, potential), factor_in(b, potential))});
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (a.rest[axis] != no_node || b.rest[axis] != no_node)
      result.rest[axis] = combination(a.rest[axis], b.rest[axis]);
  }
  return placeholder(result);
}

Node Fluxes::scaled(Node vector, const std::function<Node(Node)>& change) {
  return combined(vectors_.at(vector), {}, [&](Node own, Node) { return change(own); });
}

Node Fluxes::operation(const std::string& word, const Nodes& operands) {
  const Node a = operands[0];
  const Node b = operands.back();
  if (word == "negate") return scaled(a, [&](Node own) { return g_.negate(own); });
  if (word == "+" || word == "-") {
    const Vector first = as_vector(a);
    return combined(first, as_vector(b), [&](Node left, Node right) {
      if (right != no_node && word == "-") right = g_.negate(right);
      return left == no_node ? right : right == no_node ? left : g_.add(left, right);
    });
  }
  if (word == "?") {
    const Node condition = g_.as_condition(scalar(a));
    const Node zero = g_.number(0);
    const Vector first = as_vector(operands[1]);
    return combined(first, as_vector(b), [&](Node left, Node right) {
      return g_.select(condition, left == no_node ? zero : left, right == no_node ? zero : right);
    });
  }
  if (word == "*" && is_vector(a) != is_vector(b)) {
    const Node factor = g_.as_real(is_vector(a) ? b : a);
    return scaled(is_vector(a) ? a : b,
                  [&](Node own) { return g_.number_of(own) == 1.0 ? factor : g_.multiply(factor, own); });
  }
  if (word == "/" && !is_vector(b)) return scaled(a, [&](Node own) { return g_.divide(own, g_.as_real(b)); });
  throw Refusal{
      word == "*" ? "a product of two vectors" : fmt::format("'{}' on a vector", word),
      fmt::format("vectors can be added, and multiplied or divided by numbers. Write other terms with "
                  "components, as in u_{0}*v_{0}",
                  field_.axes[field_.first_axis()].name)};
}

Node Fluxes::divergence(Node flux) {
  if (!is_vector(flux)) {
    throw Refusal{"the divergence of a number",
                  fmt::format("div takes a vector, as in div(D*grad(u)) or div(u*vector({}))",
                              field_.rank == 1 ? "c" : "a, b")};
  }
  const Vector& vector = vectors_.at(flux);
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
