// An odd central difference is 0 on a field that alternates from site to site. Unless an even difference
// damps that sawtooth, whatever puts it into the field leaves it there.
#include "model/undamped_waves.hpp"

#include <fmt/core.h>

#include "model/derivative.hpp"

namespace dynscan {
namespace {

// What one equation takes along one axis.
struct Orders {
  bool has_even = false;
  std::set<std::size_t> odd_of;  // the variables under its odd differences
};

Orders orders_in(const System& system, const Differences& differences, Node rate, int axis) {
  Orders orders;
  for (const Differences::Stencil& stencil : differences.stencils_in(rate)) {
    if (stencil.axis != axis) continue;
    if (stencil.order % 2 == 0) {
      orders.has_even = true;
      continue;
    }
    for (const std::size_t index : leaves_of(system.field(), system.graph, {stencil.term})) {
      const Leaf& leaf = system.field().leaves[index];
      if (leaf.kind == dyn::leaf_value) orders.odd_of.insert(static_cast<std::size_t>(leaf.index));
    }
  }
  return orders;
}

// Whether a variable's equation has a term that makes it decay at a fixed rate.
bool relaxes(System& system, std::size_t variable) {
  Graph& g = system.graph;
  Nodes direction(system.field().leaves.size(), no_node);
  direction[variable] = g.number(1);
  const Node slope = derivatives(g, {system.equations[variable]}, direction)[0];
  return (g[slope].depends & on_orbit) == 0 && g.fixed_value(slope).value_or(-1) < 0;
}

// Two variables that drive each other by odd differences, as a wave's height and velocity do.
void check_pair(System& system, const Field::Axis& axis, std::size_t a, std::size_t b, Names& warnings) {
  const std::string& first = system.variables[a];
  const std::string& second = system.variables[b];
  const auto alike = [&](const Field::End& end) { return end.held[a] == end.held[b]; };
  if (axis.edge != dyn::edge_periodic && (alike(axis.ends[0]) || alike(axis.ends[1]))) {
    warnings.push_back(fmt::format(
        "{0} and {1} drive each other by first differences along {2}, so where one is mirrored at an end the "
        "other must be turned over, but both have the same kind of boundary. Hold one of them only, as in "
        "boundary: {{fixed: {{{1}: 0}}, derivative: {{{0}: 0}}}}",
        first, second, axis.name));
  }
  if (relaxes(system, a) != relaxes(system, b)) {
    const bool first_lasts = relaxes(system, b);
    warnings.push_back(fmt::format(
        "{0} spreads along {2} only by first differences of {1}, which do not damp a sawtooth from site to "
        "site. Unless the field is smooth, write one equation of second order, with div(grad({0}))",
        first_lasts ? first : second, first_lasts ? second : first, axis.name));
  }
}

}  // namespace

Names undamped_wave_warnings(System& system, const Differences& differences) {
  const Field& field = system.field();
  Names warnings;
  for (int index = field.first_axis(); index < 3; ++index) {
    const Field::Axis& axis = field.axes[index];
    std::vector<Orders> orders;
    for (const Node rate : system.equations) orders.push_back(orders_in(system, differences, rate, index));
    for (std::size_t a = 0; a < orders.size(); ++a) {
      if (differences.nests_odd_ones(system.equations[a], index)) {
        warnings.push_back(fmt::format(
            "the equation for {0} takes a first difference along {1} of a term that holds another. That does "
            "not damp a sawtooth from site to site, which can then stay in the field for good. Write the "
            "conservative form, as in div(D*grad({0})) for q_{1} with q = D*{0}_{1}",
            system.variables[a], axis.name));
        continue;
      }
      if (orders[a].has_even) continue;
      bool paired = false;
      for (const std::size_t b : orders[a].odd_of) {
        if (b == a || !orders[b].odd_of.contains(a)) continue;
        paired = true;
        if (a < b && !orders[b].has_even) check_pair(system, axis, a, b, warnings);
      }
      if (paired || !orders[a].odd_of.contains(a) || axis.edge == dyn::edge_periodic) continue;
      warnings.push_back(fmt::format(
          "the equation for {0} has only odd differences along {1}, so what reaches an end comes back as a "
          "sawtooth from site to site, which nothing damps. Add diffusion, as in D*{0}_{1}{1} with D at "
          "least "
          "half the speed times the spacing",
          system.variables[a], axis.name));
    }
  }
  return warnings;
}

}  // namespace dynscan
