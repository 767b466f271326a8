// What an analysis uses to state its needs: results, accumulators and kernel parts.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// In place of a result that is not wanted.
constexpr std::int64_t no_result = -1;

struct Planner {
  Scan& scan;
  Scope& scope;
  Setting& analyses;
  u64 density_counts = 0;  // among the accumulators

  // These return what the kernel finds the thing by.
  std::int64_t add_result(Result result);
  u64 add_accumulator(Accumulator accumulator);

  // Tells a part when it begins to measure: after its own `transient` or the orbit's, and no sooner than it
  // must to see the `last` so many states.
  void set_begin(KernelPart& part, Setting& options, std::optional<u64> last = std::nullopt);
  // After that: the steps or the time over which it measures; none if that differs from point to point.
  std::optional<double> measured_length(const KernelPart& part) const;
  // The analysis works on a sequence of states, which a flow without a section must be sampled for.
  void needs_points();

  // A part for a template that derives from TangentUser, ready but for its results.
  KernelPart tangent_user(std::string type, std::string header, Setting& options, u64 vectors);
  // The pieces of that, for other uses of derivatives.
  void require_room_for_vectors(const Setting& options, u64 vectors) const;
  // For work at the end of an orbit, which adds nothing to its steps.
  void add_tangent_function(KernelPart& part);
  // Gives a part the functions that move tangent vectors, and the growth of a volume if `with_volume`.
  // Returns the cost of one vector's step.
  int add_variational_equations(KernelPart& part, const Setting& options, u64 vectors, bool with_volume);
  Dimension variable_dimension() const;
};

// An expression of a flow's state, which may not be random.
Node read_flow_term(const Text& text, const std::string& what, Graph& graph, Scope& scope);

// Reads `analysis` and plans all that it names.
void plan_analyses(Setting& analyses, Scan& scan, Scope& scope);

}  // namespace dynscan
