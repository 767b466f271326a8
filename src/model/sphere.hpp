// An ODE two of whose variables are a longitude and a latitude, in degrees.
#pragma once

#include "model/graph.hpp"

namespace dynscan {

struct System;

struct Sphere {
  std::size_t longitude = 0;  // the numbers of those variables
  std::size_t latitude = 0;
  Node radius = no_node;
};

// Turns the two equations from speeds to the east and north into rates of the angles.
void move_onto_sphere(System& system);

// For each variable, the length that a unit of it has at the state. That is 1 for all but the two angles.
Nodes sphere_metric(System& system);

// Turns the variational equations, and the Jacobian's trace, into those of vectors that hold lengths. All
// that measures tangent vectors then has the sphere's metric.
void measure_in_lengths(System& system, Nodes& image, Node& trace);

// The condition that the state is so near a pole, or beyond it, that the longitude cannot be followed.
Node is_at_pole(System& system, bool single_precision);

}  // namespace dynscan
