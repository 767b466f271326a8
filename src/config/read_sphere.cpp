#include "config/read_sphere.hpp"

#include <cmath>

namespace dynscan {

void read_sphere(Setting& section, System& system, Scope& scope) {
  Setting* sphere = section.find("sphere");
  if (sphere == nullptr) return;
  if (!system.is<Ode>() || system.source)
    sphere->fail_at_key("only an ODE that has equations can move on a sphere");
  sphere->as_map({"longitude", "latitude", "radius"});
  const std::size_t longitude = sphere->require("longitude", "lon").choice(system.variables);
  const Setting& named = sphere->require("latitude", "lat");
  const std::size_t latitude = named.choice(system.variables);
  if (latitude == longitude) named.fail("the longitude and the latitude must be two variables");
  Setting& length = sphere->require("radius", "6371e3");
  const Node radius = scope.fixed(length.expression(), length.title());
  if (const double value = system.graph.fixed_value(radius).value_or(1); !(value > 0) || std::isinf(value))
    length.fail(length.title() + " must be greater than 0, in the unit of length that the speeds have");
  // As a parameter it is an argument of the kernel.
  system.sphere = {longitude, latitude, system.graph.parameter(radius)};
  move_onto_sphere(system);
}

}  // namespace dynscan
