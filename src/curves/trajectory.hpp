// An orbit of a flow, step by step, with what it meets: switches, resets and the section.
#pragma once

#include <optional>

#include "curves/radau.hpp"

namespace dynscan::curves {

// A stretch of a cycle over which the modes stay the same: one step of a map, or a flow's way from one jump
// to the next. A flow passes kinks within a leg.
struct Leg {
  Vector modes;
  bool goes_on = false;  // it is only a part of the way to the next jump, or round a smooth cycle
  // The rest is for flows with jumps.
  int margin = -1;          // the one whose zero ends the leg
  double level = 0;         // the switch's argument there
  std::vector<int> resets;  // those that follow
  // For each margin, whether the leg begins and ends on its surface.
  std::vector<bool> begins_on, ends_on;
};

class Trajectory {
 public:
  struct Settings {
    double tolerance = 0;
    bool holds_modes = false;  // it then runs on past all switches but kinks
    bool with_slopes = false;
    bool with_section = false;
  };
  struct Dip {
    double value = INFINITY;
    Place place;
  };
  struct Jump {
    Leg leg;  // that it ends
    Place after;
  };

  Trajectory(Model& model, Place start, const Settings& settings);

  // One step, which ends at the time `until` at the latest. False if the orbit cannot go on.
  bool step(double until);
  bool run(double until);
  // Applies resets to `place`. If one ends a rise, that is a point of a section of maxima.
  void reset(const std::vector<int>& resets);

  Place place;
  Matrix slopes;          // of the state by the starting state, the starting time and the two coordinates
  Vector integral;        // of `signature`
  std::vector<Dip> dips;  // the lowest local minimum of each margin
  std::vector<Place> crossings;
  std::vector<Jump> jumps;

 private:
  struct Meeting {
    int margin = 0;
    double share = 0;
  };

  bool take_step(double until);
  std::optional<Meeting> search_surfaces();
  bool cut_at(const Meeting& meeting);
  void search_section();
  void pass_surface(int margin);
  // The place after a share of the step, as accurate as the step's end.
  Place exactly_at(double share);
  std::vector<bool> surfaces_here();

  Model& model_;
  Settings settings_;
  RadauStep step_;
  Matrix next_slopes_;
  double next_length_ = 0;
  int idle_steps_ = 0;
  std::vector<bool> began_on_;
};

// The state in sizes of the variables, with the cosine in place of an angle. Its mean tells cycles apart.
Vector signature(const Model& model, Vector x);

}  // namespace dynscan::curves
