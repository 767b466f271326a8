#include "model/sphere.hpp"

#include <numbers>

#include "model/system.hpp"

namespace dynscan {
namespace {

constexpr double degree = std::numbers::pi / 180;

Node latitude_of(System& system) {
  return system.graph.leaf(Op::state, static_cast<int>(system.sphere->latitude));
}

// The sine or the cosine.
Node of_latitude(Op op, System& system) {
  Graph& g = system.graph;
  const Node latitude = latitude_of(system);
  return g.call(op, g.multiply(g.number(degree), latitude));
}

Node secant(System& system) {
  const Node cosine = of_latitude(Op::cos, system);
  return system.graph.divide(system.graph.number(1), cosine);
}

}  // namespace

void move_onto_sphere(System& system) {
  Graph& g = system.graph;
  const Node per_length = g.divide(g.number(1 / degree), system.sphere->radius);
  Node& east = system.equations[system.sphere->longitude];
  Node& north = system.equations[system.sphere->latitude];
  east = g.multiply(per_length, east);
  east = g.multiply(east, secant(system));
  north = g.multiply(per_length, north);
}

Nodes sphere_metric(System& system) {
  Graph& g = system.graph;
  Nodes units(system.dimension(), g.number(1));
  const Node along_meridian = g.multiply(g.number(degree), system.sphere->radius);
  units[system.sphere->latitude] = along_meridian;
  units[system.sphere->longitude] = g.multiply(along_meridian, of_latitude(Op::cos, system));
  return units;
}

// With the metric M, a vector of lengths is w = M v, and so w' = M J M^-1 w + M' M^-1 w. Only the longitude's
// unit changes along an orbit, at the relative rate -tan(latitude) latitude'.
void measure_in_lengths(System& system, Nodes& image, Node& trace) {
  Graph& g = system.graph;
  const Sphere& sphere = *system.sphere;
  const Nodes units = sphere_metric(system);
  const Node per_length = g.divide(g.number(1 / degree), sphere.radius);
  const Node east = g.leaf(Op::tangent, static_cast<int>(sphere.longitude));
  const Node north = g.leaf(Op::tangent, static_cast<int>(sphere.latitude));
  const Node of_longitude = g.multiply(g.multiply(per_length, secant(system)), east);
  const Node of_latitude_itself = g.multiply(per_length, north);
  image = g.substituted(image, [&](Node node) {
    return node == east    ? std::optional(of_longitude)
           : node == north ? std::optional(of_latitude_itself)
                           : std::nullopt;
  });
  for (const std::size_t i : {sphere.longitude, sphere.latitude}) image[i] = g.multiply(units[i], image[i]);

  const Node sine = of_latitude(Op::sin, system);
  const Node tangent = g.multiply(sine, secant(system));
  const Node stretching =
      g.multiply(tangent, g.multiply(g.number(-degree), system.equations[sphere.latitude]));
  image[sphere.longitude] = g.fused_add(g.multiply(stretching, east), image[sphere.longitude]);
  trace = g.add(trace, stretching);
}

Node is_at_pole(System& system, bool single_precision) {
  Graph& g = system.graph;
  const Node size = g.call(Op::abs, latitude_of(system));
  return g.compare(Op::less, g.number(90 - (single_precision ? 1e-3 : 1e-6)), size);
}

}  // namespace dynscan
