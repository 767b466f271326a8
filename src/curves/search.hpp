// Searches one row or column of the plane: finds its stable cycles, and follows each along the line to the
// bifurcations at which it ends.
#pragma once

#include <memory>

#include "curves/probe.hpp"

namespace dynscan::curves {

// A row or a column of the grid.
struct Line {
  struct Cell {
    double at = 0;  // its coordinate along the line; they ascend
    std::array<u64, 2> indices{};
    std::int64_t label = 0;
    int period = 0;  // 0 or less if the scan found none
  };

  Position position(double at) const { return along == 0 ? Position{at, across} : Position{across, at}; }

  int along = 0;      // the side whose coordinate changes
  double across = 0;  // the other coordinate
  std::vector<Cell> cells;
};

// A point of a bifurcation curve.
struct Seed {
  std::shared_ptr<const Cycle> cycle;
  Condition condition;
  Vector unknowns;
};

// The part of a line over which one cycle is stable.
struct Stretch {
  enum class End { edge, bifurcation, branch_point, lost };
  struct Sample {
    double at = 0;
    Vector mean;
  };

  std::shared_ptr<const Cycle> cycle;
  std::vector<Sample> samples;  // ascending
  std::array<End, 2> ends{};
};

struct LineSearch {
  std::vector<Seed> seeds;
  std::vector<Stretch> stretches;
  std::vector<bool> examined;  // for each cell, whether its run of equal labels was probed
};

LineSearch search_line(Model& model, const Line& line, int max_period);

}  // namespace dynscan::curves
