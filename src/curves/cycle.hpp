// Cycles and equilibria as the zeros of smooth equations.
//
// The unknowns are, in order: a state; for a forced flow's cycle, the time at that state; for any flow's
// cycle, the duration of each leg; and the two coordinates. The equations say that the orbit closes, and that
// each leg of a flow ends on its surface. There are two fewer than unknowns.
#pragma once

#include <optional>

#include "curves/curves.hpp"
#include "curves/trajectory.hpp"

namespace dynscan::curves {

// What stays the same while a cycle is followed.
struct Cycle {
  enum class Type { of_map, equilibrium, of_flow };

  Type type = Type::of_map;
  int period = 0;  // where it was found
  std::vector<Leg> legs;
  Vector turns;     // that each angle makes in a lap
  double rate = 1;  // the size of an equilibrium's largest eigenvalue where it was found
};

// The equations at some values of the unknowns.
struct Lap {
  Vector residual;
  Matrix jacobian;
  // The multipliers, with 0 for the one along a flow; or an equilibrium's eigenvalues.
  Spectrum spectrum;
  // Each is positive while the orbit keeps to its legs, and passes 0 at a border collision.
  Vector margins;
  std::vector<int> violated;    // the margins that the orbit is beyond, so that it is none of the system's
  bool watched_matters = true;  // whether the system differs across the watched margin
  Vector mean;                  // of the signature
};

struct LapRequest {
  const Cycle& cycle;
  const Vector& unknowns;
  // A smooth autonomous cycle could begin anywhere. It begins on the plane across the flow at this state.
  const Vector& anchor;
  int watched = -1;
  double tolerance = 1e-7;
};

// None if the orbit fails.
std::optional<Lap> run_lap(Model& model, const LapRequest& request);

inline Position position_of(const Vector& unknowns) { return {unknowns.end()[-2], unknowns.end()[-1]}; }
// 0 unless it is a flow's cycle.
double lap_time(const Cycle& cycle, const Vector& unknowns);
// For each unknown, the change that counts as much as a whole side of the plane.
Vector units_of(const Model& model, const Cycle& cycle, const Vector& unknowns);

// A map's states, or the points of a flow's section, or the equilibrium. None if the orbit fails.
std::optional<std::vector<Vector>> states_of(Model& model, const Cycle& cycle, const Vector& unknowns);
// Whether these are several laps of a shorter cycle.
bool repeats_itself(const Model& model, const std::vector<Vector>& states);

bool is_stable(const Cycle& cycle, const Lap& lap);
// It changes its sign at a bifurcation of that kind, which must not be `border`.
double test_function(Bifurcation kind, const Cycle& cycle, const Lap& lap);
// The tests for torus and Hopf also vanish for a real pair, which is no bifurcation. This is positive while
// the pair is complex.
double pair_margin(const Cycle& cycle, const Lap& lap);

}  // namespace dynscan::curves
