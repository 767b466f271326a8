// A checked scan: everything that decides the results, and nothing about how they are computed.
#pragma once

#include <cstdint>
#include <map>
#include <variant>

#include "model/system.hpp"
#include "scan/axis.hpp"
#include "scan/results.hpp"
#include "scan/setting.hpp"

namespace dynscan {

// What a kernel template is told. It holds numbers and graph nodes only, so none of the user's text
// can reach generated code; the names are those that the template asks for.
struct KernelSettings {
  using Integers = std::vector<std::int64_t>;
  using Value = std::variant<bool, std::int64_t, double, Integers, std::vector<double>>;

  struct Function {
    enum class Kind {
      real,     // of the state, in the scan's precision
      tangent,  // applied to each of several tangent vectors
      exact,    // of parameters alone, in double precision
    };
    std::string name;
    Nodes outputs;
    Kind kind = Kind::real;
  };

  std::vector<std::pair<std::string, Value>> constants;
  std::vector<Function> functions;

  void set(const std::string& name, const Value& value);
  void set_integer(const std::string& name, u64 value) { set(name, static_cast<std::int64_t>(value)); }
};

// One analysis template in the kernel.
struct KernelPart {
  std::string type;
  std::string header;  // under kernels/analyses/
  Pass pass = Pass::main;
  int cost = 0;  // for each step of a long orbit, roughly in multiplications
  int registers = 0;
  u64 tangent_vectors = 0;
  KernelSettings settings;
};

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

// How a flow is integrated and sampled. The times are nodes, since they may depend on parameters.
struct Flow {
  enum class Method { rk4, tsit5, rosenbrock };
  enum class Section { none, zero, maxima, every };

  Method method = Method::tsit5;
  bool adaptive = true;
  double rtol = 1;
  std::vector<std::optional<double>> atol;  // for each variable; none if it follows the orbit
  u64 max_steps = 0;
  Node start = no_node;
  Node time = no_node;
  Node transient = no_node;
  Node dt = no_node;        // infinite if there is none
  Node interval = no_node;  // between samples, or stroboscopic points

  Section section = Section::none;
  Node section_zero = no_node;
  Node section_peak = no_node;  // the term whose maxima are wanted
  int section_direction = 0;
  bool sampled = false;  // an analysis needs samples at equal times
};

// The files that a config names, by the name that it gives them.
using InputFiles = std::map<std::string, Bytes>;

// A text file in AnTGPU's layout, written beside the finished output.
struct GnuplotFile {
  enum class Points { all, periodic, acyclic };

  std::string name;
  std::string result;
  Points points = Points::all;
};

// How a scan is computed.
struct Plan {
  KernelSettings stepper;  // what a flow's or a field's stepper is told, besides the system itself
  std::vector<KernelPart> parts;
  u64 field_bytes = 0;        // about what one field needs while it runs
  bool spans_device = false;  // a field is so large that a whole device should run it
};

struct Scan {
  System system;
  std::vector<Axis> axes;
  Layout layout;
  bool single_precision = false;
  u64 seed = 0;

  u64 steps = 0;
  u64 transient = 0;
  double bound = 0;
  Flow flow;

  std::vector<Result> results;
  std::vector<Accumulator> accumulators;
  u64 accumulator_words = 0;
  u64 scratch_words = 0;  // 32-bit words that finishing one bundle needs
  Pass last_pass = Pass::main;
  Plan plan;

  Setting resolved;
  InputFiles files;
  std::vector<GnuplotFile> gnuplot_files;

  ValueType real_type() const { return single_precision ? ValueType::f32 : ValueType::f64; }
  // Whether it is a flow whose steps are all explicit, fixed and whole.
  bool steady() const {
    return system.flow && !flow.adaptive && flow.method != Flow::Method::rosenbrock && system.smooth();
  }
  Pass first_pass() const;
  // The index of a result; -1 if there is none of that name.
  int result_index(std::string_view name) const;
  double output_bytes() const;
  // All axes' tables and a field's patterns, one after the other.
  std::vector<std::span<const double>> tables() const;
};

// What differs between two scans; empty if they are the same.
Names differences(const Scan& there, const Scan& here);

}  // namespace dynscan
