// Finds the stable cycles and equilibria that an orbit leads to.
#pragma once

#include "curves/continuation.hpp"

namespace dynscan::curves {

struct Attractor {
  Cycle cycle;
  Solution solution;  // Only its unknowns and its mean still hold after a flow's legs are split.
};

// The scan's own start at one of its points.
Place start_at(const Model& model, u64 point);

// The orbit is run only until it nearly returns, and Newton's method does the rest.
std::vector<Attractor> probe(Model& model, const Position& position, Place start, int max_period);

// Sets the model's sizes from short orbits at these points of the scan.
void measure_sizes(Model& model, const std::vector<std::pair<Position, u64>>& points);

}  // namespace dynscan::curves
