// A checked scan: everything that decides the results, and its plan.
#pragma once

#include <cstdint>
#include <map>

#include "dynscan/dynscan.hpp"
#include "model/system.hpp"
#include "scan/axis.hpp"
#include "scan/plan.hpp"
#include "scan/setting.hpp"
#include "scan/tna.hpp"

namespace dynscan {

struct Mesh;

// A half-open range of units.
struct Range {
  u64 begin = 0;
  u64 end = 0;

  u64 size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

// How points, units of work and bundles relate. A unit is an orbit, or a whole line of a carried sweep.
// A carried sweep's bundles are single points, so at most one of the two sizes is above 1.
struct Layout {
  u64 points = 1;
  u64 line_points = 1;
  u64 bundle_points = 1;

  u64 units() const { return points / line_points; }
  Range points_of(Range units) const { return {units.begin * line_points, units.end * line_points}; }
  Range bundles_of(Range units) const {
    return {points_of(units).begin / bundle_points, divide_up(points_of(units).end, bundle_points)};
  }
  Range rows_of(const Result& result, Range units) const {
    return result.per_bundle ? bundles_of(units) : points_of(units);
  }
};

// A text file in AnTGPU's layout, written beside the finished output.
struct GnuplotFile {
  enum class Points { all, periodic, acyclic };

  std::string name;
  std::string result;
  Points points = Points::all;
  std::optional<Tna> tna;  // for AnT's layout in its place
};

// A *site* is a run of points that are computed, inferred or reused only as a whole: one point, a bundle, or
// a carried line. Sites are numbered like points.
//
// A scan with a choice has only some of its sites, one after the other, and a layout to match.
struct Choice {
  std::span<const u64> sites;  // in order; empty for a whole scan
  u64 site_points = 1;
  // Bundles are not finished: their last result is their accumulators.
  bool keeps_accumulators = false;

  // The point of the whole scan.
  u64 point(u64 own) const { return sites[own / site_points] * site_points + own % site_points; }
};

// What `refine` asks for.
struct Refine {
  std::vector<std::size_t> by;  // results
  std::vector<u64> shape;       // the sizes of the axes that are refined
  u64 start = 0;
  std::optional<u64> audit;
  u64 site_points = 1;
  bool by_labels = false;  // Each bundle's starts are refined on their own.
};

struct Scan {
  System system;
  std::vector<Axis> axes;
  Layout layout;
  bool single_precision = false;
  u64 seed = 0;

  double bound = 0;

  std::vector<Result> results;
  std::vector<Accumulator> accumulators;
  u64 accumulator_words = 0;
  u64 scratch_words = 0;  // 32-bit words that finishing one bundle needs
  Pass last_pass = Pass::main;
  std::vector<Reduction> reductions;           // Their results come after all others.
  bool has_grids = true;                       // With reductions: whether analyses have accumulators too.
  Numbers cosines;                             // for the transforms of `frequency`
  u64 entropy_box = 0;                         // its side, if `attractors` asks for entropies
  std::vector<std::size_t> matched_variables;  // those by which it finds families
  Plan plan;
  std::optional<Refine> refine;
  Choice choice;
  // If results lie on a mesh, this gives it. A dimension with the role `mesh`, or an axis, counts its nodes.
  std::function<std::shared_ptr<const Mesh>()> mesh;

  Setting resolved;
  InputFiles files;
  std::vector<GnuplotFile> gnuplot_files;

  ValueType real_type() const { return single_precision ? ValueType::f32 : ValueType::f64; }
  Pass first_pass() const;
  // Returns its offset among a bundle's words.
  u64 add_accumulator(Accumulator accumulator);
  // The index of a result; -1 if there is none of that name.
  int result_index(std::string_view name) const;
  double output_bytes() const;
  bool has_late_results() const;
  // Whether anything is random, so that a point's results depend on its number.
  bool draws() const;
  // The values that the axes give each point.
  std::size_t inputs() const;
  // All axes' tables, the cosines and a field's patterns, one after the other.
  std::vector<std::span<const double>> tables() const;
};

// Adds an item to a list of the resolved config.
void append_word(Setting& list, const std::string& word);

// What differs between two scans; empty if they are the same.
Names differences(const Scan& there, const Scan& here);

}  // namespace dynscan
