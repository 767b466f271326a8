// Stands in for the orbit of a flow map, whose end is given. It takes no steps, and its analyses only finish.
#pragma once

#include "kernels/orbit/analysis.hpp"
#include "kernels/orbit/slice.hpp"

namespace dyn {

template <class SystemType, class AnalysesType>
struct GivenOrbit {
  using System = SystemType;
  using Analyses = AnalysesType;
  static constexpr bool lockstep = false;
  static constexpr bool ragged = false;
  static constexpr int least_blocks = 1;

  Real x[System::dimension];
  Analyses analyses;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor&) {}
  DYN_INLINE void start(const Context<System>&, const Mask&) {}
  DYN_INLINE void advance(const Context<System>&, const Mask&, Slice&) {}

  static DYN_INLINE Mask running() { return no_lanes(); }
  static DYN_INLINE Mask whole() { return all_lanes(); }
  static DYN_INLINE u8 status(int) { return status_ok; }
  static DYN_INLINE Wide share_done() { return 1.0; }
};

}  // namespace dyn
