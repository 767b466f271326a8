// Follows a bifurcation through the plane, from a seed to both of its ends.
#pragma once

#include "curves/search.hpp"

namespace dynscan::curves {

struct Track {
  Seed seed;
  std::vector<Solution> points;  // in order; only the unknowns, gradients and tangents are kept
  bool cut_short = false;
};

// None if the seed lies on one of the `known` curves, or on no curve that can be followed.
std::optional<Track> follow(Model& model, const Seed& seed, const std::vector<Track>& known);

// Whether the curve passes through a position. It is solved for there, as neighbours can be very close.
bool passes_through(Model& model, const Track& track, const Position& position);

// The distance of a position from the straight line between two others.
double distance_from_segment(const Position& position, const Position& a, const Position& b);

}  // namespace dynscan::curves
