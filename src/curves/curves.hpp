// Bifurcation curves in the plane of a scan's two parameters. docs/reference/curves.md describes the method.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "scan/scan.hpp"

namespace dynscan {

enum class Bifurcation { fold, flip, torus, hopf, border };
std::string_view name_of(Bifurcation kind);

// What a scan shows at some of its points. Neighbours with different labels have a border between them.
struct LabelGrid {
  // The chosen points of each of the two parameter axes, ascending.
  std::array<std::vector<u64>, 2> indices;
  // Row by row, the second axis running fastest.
  std::vector<std::int64_t> labels;
  // Empty, or like the labels: the period that the scan found there, and 0 or less for none. They save work.
  std::vector<int> periods;
};

struct CurveOptions {
  int max_period = 0;  // 0 chooses by the kind of system
  int lines = 0;       // how many rows, and how many columns, are searched; 0 chooses by the kind of system
  int threads = 0;     // 0 for all cores. The result does not depend on it.
};

struct CurvePoint {
  std::array<double, 2> parameters{};
  // A map's steps, or the crossings of a flow's section, whose number can change along a curve. An
  // equilibrium has 0.
  int period = 0;
  std::vector<double> state;  // the equilibrium, or one point of the cycle
};

struct Curve {
  Bifurcation kind = Bifurcation::fold;
  std::vector<CurvePoint> points;  // in order; a closed curve ends with its first point
  bool cut_short = false;          // at one end the cycle could not be followed any further
};

// What became of the places where the searched rows and columns cross a border.
struct BorderCount {
  u64 explained = 0;     // a curve passes there
  u64 aperiodic = 0;     // no stable cycle was found on either side, as at a crisis
  u64 too_long = 0;      // the cycles there are longer than `max_period`
  u64 persisting = 0;    // the cycle beside it stays stable across it
  u64 branch_point = 0;  // a pitchfork or a transcritical bifurcation
  u64 lost = 0;          // the cycle beside it could not be followed, as near a homoclinic orbit
  u64 unexamined = 0;    // the line has more regions than are probed
};

struct Curves {
  std::vector<Curve> curves;  // by period and kind
  BorderCount borders;
  int max_period = 0;  // that was sought
};

// The positions of the two parameter axes among the scan's. Throws an InputError that names the cause if
// the scan can have no curves.
std::array<std::size_t, 2> parameter_axes(const Scan& scan);

// The number of a point of the scan, by its indices along the parameter axes. Where the scan has many starts
// at each such place, `start` picks one, and successive values are spread over all of them.
u64 point_at(const Scan& scan, const std::array<std::size_t, 2>& axes, const std::array<u64, 2>& indices,
             u64 start);

Curves find_curves(const Scan& scan, const LabelGrid& grid, const CurveOptions& options);

}  // namespace dynscan
