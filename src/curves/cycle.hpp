// Cycles and equilibria as the zeros of smooth equations.
//
// For a map or an equilibrium, the unknowns are a state and the two coordinates. A flow's cycle is found by
// multiple shooting. Its unknowns are the state at the start of each leg, with the time if it is forced; then
// the legs' durations; then the coordinates. The equations say that the legs join up, and where each ends.
// There are always two fewer than unknowns.
#pragma once

#include <optional>

#include "curves/curves.hpp"
#include "curves/trajectory.hpp"

namespace dynscan::curves {

// What stays the same while a cycle is followed.
struct Cycle {
  enum class Type { of_map, equilibrium, of_flow };

  bool is_smooth() const { return legs.back().margin < 0; }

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

// Of a flow's steps; see RadauStep. The rough one serves the search for bifurcations.
constexpr double fine_tolerance = 3e-7;
constexpr double rough_tolerance = 2e-5;

struct LapRequest {
  const Cycle& cycle;
  const Vector& unknowns;
  // The legs of a smooth autonomous cycle could begin anywhere. They begin on the planes across the flow at
  // the states of these unknowns.
  const Vector& anchor;
  int watched = -1;
  double tolerance = fine_tolerance;
};

// None if the orbit fails.
std::optional<Lap> run_lap(Model& model, const LapRequest& request);

inline Position position_of(const Vector& unknowns) { return {unknowns.end()[-2], unknowns.end()[-1]}; }
// The unknowns at the start of each of a flow's legs.
inline int node_size(const Model& model) { return model.n + (model.is_forced ? 1 : 0); }
Place start_of_leg(const Model& model, const Cycle& cycle, const Vector& unknowns, int leg);
inline double duration_of_leg(const Cycle& cycle, const Vector& unknowns, int leg) {
  return unknowns.end()[leg - 2 - std::ssize(cycle.legs)];
}
// 0 unless it is a flow's cycle.
double lap_time(const Cycle& cycle, const Vector& unknowns);
// For each unknown, the change that counts as much as a whole side of the plane.
Vector units_of(const Model& model, const Cycle& cycle, const Vector& unknowns);

// Cuts the legs of a flow's cycle into shorter ones, within which errors cannot grow as much. False if the
// orbit fails.
bool split_legs(Model& model, Cycle& cycle, Vector& unknowns);

// A map's states, or the points of a flow's section, or the equilibrium. None if the orbit fails.
std::optional<std::vector<Vector>> states_of(Model& model, const Cycle& cycle, const Vector& unknowns);
// Whether it is several laps of a shorter cycle.
bool is_multiple(Model& model, const Cycle& cycle, const Vector& unknowns);

bool is_stable(const Cycle& cycle, const Lap& lap);
// It changes its sign at a bifurcation of that kind, which must not be `border`.
double test_function(Bifurcation kind, const Cycle& cycle, const Lap& lap);
// The tests for torus and Hopf also vanish for a real pair, which is no bifurcation. This is positive while
// the pair is complex.
double pair_margin(const Cycle& cycle, const Lap& lap);

}  // namespace dynscan::curves
