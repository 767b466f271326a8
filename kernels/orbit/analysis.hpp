// What every analysis of orbits derives from. kernels/orbit/hooks.hpp tells what it can be called for.
#pragma once

#include "kernels/merges.hpp"
#include "kernels/orbit/context.hpp"
#include "kernels/orbit/hooks.hpp"

namespace dyn {

// Few enough that tangent vectors seldom leave the precision's range, or fall onto one another.
constexpr u32 tidy_steps = sizeof(Scalar) == 4 ? 8 : 16;

// When an analysis begins. The planner of the system's kind sets these.
struct AnalysisKeys {
  // On a map.
  DYN_KEY(Count, begin);         // the last step that it does not measure
  DYN_KEY(Count, prepare_from);  // the step from which before_step() is called
  DYN_KEY(Size, begin_phase);    // the phases of the orbit that start at those steps
  DYN_KEY(Size, prepare_phase);
  DYN_KEY(Flag, may_begin_later);  // than its phase; it then has no before_step()
  // On a flow or a field: the elapsed time up to which it does not measure.
  DYN_KEY(ExactTerms, transient);
};

// `Settings` is generated from the values that the analysis's planner gives to its keys.
template <class Settings>
struct Analysis : Settings {
  using System = typename Settings::System;

 protected:
  static DYN_INLINE void doubt_bundle(const Launch& launch, const BundleTeam& team, u64 bundle, Doubt doubt) {
    if (team.rank == 0) launch.results[System::bundle_status_result][bundle] |= bit_of(doubt);
  }
};

}  // namespace dyn
