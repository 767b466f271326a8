// How a scan is computed: which kernel templates, and what each of them is told.
#pragma once

#include <optional>

#include "scan/kernel_settings.hpp"
#include "scan/results.hpp"

namespace dynscan {

// A step of a map's orbit at which an analysis changes what it does. The order of these is part of the scan's
// shape. So that it stays the same when two of them happen to meet, each also says what it is tied to.
struct Onset {
  enum class Tie { start, before_transient, transient, window, search, last_steps };

  u64 step = 0;
  Tie tie = Tie::transient;

  bool operator==(const Onset&) const = default;
  bool operator<(const Onset& other) const {
    return step != other.step ? step < other.step : tie < other.tie;
  }
};

// One analysis template in the kernel.
struct KernelPart {
  std::string type;
  std::string header;  // under kernels/analyses/
  Pass pass = Pass::main;
  int cost = 0;  // for each step of a long orbit, roughly in multiplications
  int registers = 0;
  u64 tangent_vectors = 0;
  bool follows_stages = false;  // its variational equations are taken at the stages of a flow's steps
  KernelSettings settings;

  // When it begins to measure. On a map that is a step, and it may prepare from an earlier one.
  Onset begin;
  std::optional<Onset> prepare;
  Node after = no_node;  // on a flow or a field, the elapsed time
};

// A run that is projected to take longer is worth compiling a kernel for its own numbers.
constexpr double long_run_seconds = 10;

struct Plan {
  std::string orbit_type;  // the template that runs an orbit
  Names headers;           // under kernels/
  bool runs_fields = false;
  bool chooses_units = false;  // The kernel can also run a `Choice` of the scan's units.
  KernelSettings stepper;
  std::vector<std::pair<std::string, std::string>> stepper_types;  // each a name and what it stands for
  std::vector<KernelPart> parts;
  Names warnings;
  std::optional<std::size_t> doubts_result;  // for those that do not fit in the marker

  int step_cost = 0;              // with the analyses, roughly in multiplications
  int registers = 0;              // about how many values the inner loop keeps
  double orbit_steps = 0;         // 0 if that is not known beforehand
  bool stops_early = false;       // an orbit ends at its first_time
  bool could_stop_early = false;  // it does not, but nothing stands against it
  u64 crew = 1;                   // the threads that a GPU gives each orbit

  u64 field_bytes = 0;        // about what one field needs while it runs
  bool spans_device = false;  // a field is so large that a whole device should run it
};

}  // namespace dynscan
