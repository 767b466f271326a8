// Pseudo-arclength continuation of a cycle under one further condition, which leaves a curve.
#pragma once

#include <functional>

#include "curves/cycle.hpp"

namespace dynscan::curves {

// Either the cycle is at a bifurcation, or one coordinate stays fixed.
struct Condition {
  std::optional<Bifurcation> kind;
  int margin = -1;  // of a border collision
  int fixed_side = 0;
  double fixed_at = 0;
};

struct Solution {
  Vector u;  // the unknowns
  Lap lap;
  Vector gradient;   // of the condition
  Vector curvature;  // the change of the tangent with the arclength, if a point came before
  Vector tangent;    // of length 1 in the unknowns' units
  double error = 0;  // Newton's last correction of the coordinates

  // Where the lap was run, which is before that correction, and its anchor.
  Vector lap_unknowns, anchor;

  Position position() const { return position_of(u); }
};

class Continuation {
 public:
  using Measure = std::function<double(const Solution&)>;

  Continuation(Model& model, const Cycle& cycle, const Condition& condition)
      : model_(model), cycle_(cycle), condition_(condition) {}

  // The solution from a rough guess, with both coordinates as they are. It has no tangent.
  std::optional<Solution> solve(const Vector& guess);
  // The first point of a curve, from a guess that lies on it.
  std::optional<Solution> begin(const Vector& guess);
  // The next point. `length` is the step to try, and becomes the one to try next. `bend` is how far the curve
  // may stray from the straight line between the two points in the plane.
  std::optional<Solution> advance(const Solution& from, double& length, double bend);

  // Where a measure that is not negative at `a` becomes so on the way to `b`.
  struct Root {
    Solution at;
    bool exact =
        false;  // If not, the measure jumps or the equations are singular, and `at` lies before that.
  };
  Root locate(const Solution& a, const Solution& b, const Measure& measure, bool with_tangents = false);
  // The point between two solutions that lies abreast of a position.
  std::optional<Solution> abreast(const Solution& a, const Solution& b, const Position& position);

  double test(Bifurcation kind, const Lap& lap) const { return test_function(kind, cycle_, lap); }
  // In the unknowns' units.
  double distance(const Vector& a, const Vector& b) const;

 private:
  double condition_at(const Vector& u, const Lap& lap) const;
  std::optional<Lap> lap_at(const Vector& u, const Vector& anchor);
  // Newton's method, within the plane through `guess` on which `normal` stands. It gives up if it gets
  // farther than `reach`.
  std::optional<Solution> correct(const Vector& guess, const Vector& normal, Vector gradient, double reach);
  // A flow's cycle along a line is solved only roughly, as it is a mere guess for the curves.
  bool is_rough() const { return !condition_.kind && cycle_.type == Cycle::Type::of_flow; }
  bool add_gradient(Solution& solution);
  bool add_tangent(Solution& solution, const Vector& orientation);
  Vector normal_to(const Vector& direction, const Vector& u) const;
  Vector between(const Solution& a, const Solution& b, double share) const;

  Model& model_;
  const Cycle& cycle_;
  Condition condition_;
};

}  // namespace dynscan::curves
