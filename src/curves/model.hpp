// A scan's system over the plane of its two parameters, with exact derivatives.
#pragma once

#include <array>
#include <cmath>

#include "curves/tape.hpp"
#include "scan/scan.hpp"

namespace dynscan::curves {

// A place in the plane. Each coordinate runs from 0 to 1 over its axis, in the logarithm for a geometric
// one, so that nothing depends on the parameters' units.
using Position = std::array<double, 2>;

// Forced cycles are sought at this share of the force's period. At its start there is often a kick, and
// rounding would decide on which side of that a state lies.
constexpr double search_phase = 0.0137;

struct Side {
  explicit Side(const Axis& axis);

  double value(double coordinate) const;
  double slope(double coordinate) const;
  double coordinate(double value) const;

  double low = 0;
  double high = 0;
  bool geometric = false;
};

// Some terms, and their derivatives by each variable, by time and by the two coordinates.
struct Function {
  // A row for each term: its value, and then those derivatives.
  struct Expansion {
    double value(int row) const { return entries[row * (columns + 1)]; }
    double slope(int row, int column) const { return entries[row * (columns + 1) + 1 + column]; }

    const Vector& entries;
    int columns;
  };

  Expansion expand(const Place& at) { return {with_slopes.run(at), columns}; }

  Tape values, with_slopes;
  int columns = 0;
};

struct Reset {
  int surface = 0;  // the switch whose crossing sets it off
  int direction = 0;
  Function map;
};

// It holds the values of its last evaluation, so each thread needs a copy.
class Model {
 public:
  explicit Model(const Scan& of);

  void move_to(const Position& position);
  // A place at which no mode is held.
  Place free_place(Vector x, double time = 0) const;
  // The modes that hold at a place, where they are not given.
  Vector modes_at(const Place& at);

  // Each switch has two margins, which are positive where its mode is right: to the surface below and the one
  // above. They are about the distances to these, in sizes of the variables; infinite where there is none.
  int margins() const { return 2 * static_cast<int>(switches.size()); }
  struct Margin {
    double value = INFINITY;
    double rate = 0;   // along the flow
    double level = 0;  // the argument's value on the surface
  };
  std::vector<Margin> margins_at(const Place& at);
  // Whether the system differs across a margin's surface here. It does not within a branch that is not taken.
  bool matters(const Place& at, int margin);

  // The circumference of an angle, or 0; then the period of the force, or 0; then the scan's starting time.
  Function::Expansion constants() { return constants_.expand({}); }
  double circumference(int variable) const { return constant_values_[variable]; }
  double force_period() const { return constant_values_[n]; }
  double start_time() const { return constant_values_[n + 1]; }
  // The largest difference of two states in sizes of the variables, around the circle for angles.
  double distance(const Vector& a, const Vector& b) const;
  Vector wrapped(Vector x) const;

  const Scan& scan;
  std::array<std::size_t, 2> axes;
  std::array<Side, 2> sides;
  int n;
  bool is_flow;
  bool is_forced = false;
  Vector sizes;         // typical ones of the variables
  u64 steps_taken = 0;  // by flows; it stands in for a clock, which would make results differ between runs

  std::vector<Switch> switches;
  Function equations;
  Function surfaces;  // each switch's argument
  std::vector<Reset> resets;
  // A flow's section: the term whose zeros are its points, and the one whose maxima they may be.
  Tape section;
  int section_direction = 0;
  bool section_has_maxima = false;

 private:
  Function differentiate(Graph& graph, const Nodes& terms) const;
  void set_inputs(const Position& position);
  // Whether the terms stay the same, up to multiples of `moduli`, when a variable moves by `shift`. Time
  // counts as the last variable.
  bool repeats(const Graph& graph, const Nodes& terms, const Nodes& moduli, int variable, Node shift);
  Nodes find_angles(Graph& graph, Nodes& terms, std::vector<Event>& events);
  Node find_force_period(Graph& graph, const Nodes& terms);
  Nodes section_terms(Graph& graph, const Nodes& rates, Node period);

  Vector inputs_;  // the scan's, then the slopes of the two sides
  std::array<int, 2> scanned_{};
  Position position_{NAN, NAN};
  Tape modes_;
  Function constants_;
  Vector constant_values_;
};

}  // namespace dynscan::curves
