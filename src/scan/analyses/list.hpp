// Every analysis. They are planned, and finish each orbit, in this order.
#pragma once

#include "scan/planner.hpp"

namespace dynscan {

// An analysis of ORBITS is for maps and ODEs, and is planned by plan_NAME(). One of FIELDS is for lattices
// and PDEs, and is planned by plan_field_NAME(). One of BOTH has both functions.
#define DYNSCAN_ANALYSES(ORBITS, FIELDS, BOTH) \
  BOTH(statistics)                             \
  BOTH(last_states)                            \
  BOTH(period)                                 \
  BOTH(lyapunov)                               \
  ORBITS(density)                              \
  ORBITS(bandcount)                            \
  ORBITS(symbols)                              \
  ORBITS(ftle)                                 \
  ORBITS(sali)                                 \
  ORBITS(megno)                                \
  ORBITS(winding)                              \
  ORBITS(frequency)                            \
  BOTH(first_time)                             \
  ORBITS(dimensions)                           \
  ORBITS(attractors)                           \
  FIELDS(snapshots)                            \
  FIELDS(spectrum)                             \
  FIELDS(last_agents)                          \
  FIELDS(clusters)                             \
  FIELDS(probes)                               \
  FIELDS(integrals)

using PlanAnalysis = void(Setting& options, Planner& planner);

#define DYNSCAN_DECLARE(name) PlanAnalysis plan_##name, plan_field_##name;
DYNSCAN_ANALYSES(DYNSCAN_DECLARE, DYNSCAN_DECLARE, DYNSCAN_DECLARE)
#undef DYNSCAN_DECLARE
// The one analysis of a flow map.
PlanAnalysis plan_mesh_ftle;

// Kernels count up to this in single precision.
constexpr u64 longest_sequence = u64{1} << 24;
// Each GPU thread holds a few whole Jacobians of up to this size.
constexpr std::size_t largest_dense_state = 20;

}  // namespace dynscan
