// Every analysis. They are planned, and finish each orbit, in this order.
#pragma once

#include <array>

#include "scan/planner.hpp"

namespace dynscan {

using PlanAnalysis = void(Setting& options, Planner& planner);
PlanAnalysis plan_statistics, plan_last_states, plan_period, plan_lyapunov, plan_density, plan_bandcount,
    plan_symbols, plan_ftle, plan_first_time, plan_dimensions, plan_attractors;
PlanAnalysis plan_field_last_states, plan_field_period, plan_field_lyapunov, plan_field_first_time,
    plan_snapshots, plan_power_spectrum;

// The results of `lyapunov`, however its exponents are found.
void plan_spectrum(Setting& options, u64 exponents, KernelPart& part, Planner& planner);
struct PeriodTolerance {
  double value = 0;
  bool relative = false;  // `auto`, which is a share of each variable's size
};
PeriodTolerance read_period_tolerance(Setting& options, const Scan& scan);

struct AnalysisEntry {
  std::string_view name;
  PlanAnalysis* plan;
  PlanAnalysis* plan_for_fields = nullptr;
};

inline constexpr std::array analysis_list{
    AnalysisEntry{"statistics", plan_statistics, plan_statistics},
    AnalysisEntry{"last_states", plan_last_states, plan_field_last_states},
    AnalysisEntry{"period", plan_period, plan_field_period},
    AnalysisEntry{"lyapunov", plan_lyapunov, plan_field_lyapunov},
    AnalysisEntry{"density", plan_density},
    AnalysisEntry{"bandcount", plan_bandcount},
    AnalysisEntry{"symbols", plan_symbols},
    AnalysisEntry{"ftle", plan_ftle},
    AnalysisEntry{"first_time", plan_first_time, plan_field_first_time},
    AnalysisEntry{"dimensions", plan_dimensions},
    AnalysisEntry{"attractors", plan_attractors},
    AnalysisEntry{"snapshots", nullptr, plan_snapshots},
    AnalysisEntry{"spectrum", nullptr, plan_power_spectrum},
};

// Kernels count up to this in single precision.
constexpr u64 longest_sequence = u64{1} << 24;
// Each GPU thread holds a few whole Jacobians of up to this size.
constexpr std::size_t largest_dense_state = 20;

}  // namespace dynscan
