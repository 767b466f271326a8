#include "diagnosis/unsolved.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/elements/elements.hpp"

namespace dynscan {
namespace {

Cause singular_cause(const System& system, const std::string& when) {
  const Elements& elements = *system.elements();
  const std::string what = "the equations' Jacobian is singular" + when;
  if (!elements.steady) return {what, "Shorten orbit.dt, and check that no diffusivity is negative"};
  for (std::size_t v = 0; v < system.dimension(); ++v) {
    if (std::ranges::any_of(elements.conditions, [&](const Field::End& end) { return end.held[v]; }))
      continue;
    return {
        fmt::format("{}, and no boundary holds {}", what, system.variables[v]),
        "If its level or its total is free, there is no steady state or there are many: give it a fixed or "
        "a Robin boundary, or step in time. If the Jacobian only vanishes at the start, start elsewhere"};
  }
  return {what + ", so there is no steady state nearby or there are many",
          "Look for a resonance, a fold, a diffusivity that is 0 at the start, or a part of the mesh that no "
          "boundary holds. A flow with little diffusion needs system.stabilise: supg"};
}

}  // namespace

std::optional<Cause> why_unsolved(dyn::Failure failure, PointModel& model, const std::string& when,
                                  const std::string& partial_term) {
  const System& system = model.scan.system;
  if (system.elements() == nullptr) return std::nullopt;
  const Elements& elements = *system.elements();
  for (std::size_t axis = 0; axis < elements.lengths.size(); ++axis) {
    if (!(model.fixed_value(elements.lengths[axis]) > 0))
      return Cause{fmt::format("system.domain.{} is empty", elements.coordinates[axis]),
                   "Keep `to` above `from`"};
  }
  const std::string time = elements.steady ? "" : when;
  if (failure == dyn::failure_singular) return singular_cause(system, time);
  if (failure == dyn::failure_undefined) {
    return Cause{
        fmt::format("the start, the boundary, the equations or their derivatives are not finite{}{}", time,
                    partial_term.empty() ? "" : "; " + partial_term + " may have left its range"),
        "Look for a division by zero, a root of 0 or an overflow, and start where there is none"};
  }
  if (failure == dyn::failure_unsolved && elements.steady) {
    return Cause{
        "Newton's method found no steady state",
        "There may be none, as past a fold. If there is one, start nearer to it, reach it by a carried "
        "sweep, or raise orbit.iterations"};
  }
  if (failure == dyn::failure_unsolved)
    return Cause{
        "Newton's method did not converge in a step" + time,
        fmt::format(
            "Shorten orbit.dt{}; if that does not help, the solution may blow up there",
            elements.implicit_euler ? "" : ", or for a fast reaction set orbit.method to implicit_euler")};
  if (failure == dyn::failure_diverged && elements.steady)
    return Cause{"the steady state is beyond orbit.bound",
                 "If states of that size are meant, raise orbit.bound", false};
  return std::nullopt;
}

}  // namespace dynscan
