// What every rank does while a scan runs: it starts its workers, and carries their messages until rank 0
// ends the run.
#pragma once

#include "run/coordinator.hpp"
#include "run/hardware.hpp"
#include "run/worker.hpp"

namespace dynscan {

struct RankFigures {
  u64 points_computed = 0;
  double compile_seconds = 0;
  double kernel_seconds = 0;
  double write_seconds = 0;
  double wall_seconds = 0;
  u64 peak_memory_bytes = 0;
  u64 workers = 0;
  u64 busy_steps = 0;
  u64 lane_steps = 0;
  u64 writes = 0;
  u64 syncs = 0;
  u64 restart_files = 0;
  u64 reductions = 0;

  void add_counts(const RankFigures& more);
};

struct RankOutcome {
  RankFigures figures;
  std::string reduced_with;  // empty if no grid was shared
  Ending ending;             // on rank 0
};

struct RankPlan {
  const Scan& scan;
  const RunOptions& options;
  std::function<std::unique_ptr<Sink>(Switchboard&, Pool&)> open_sink;
  std::optional<StartingPoint> start;  // on rank 0
  // Brief work for the calling thread, once each worker has its first job or has to wait for one.
  std::function<void()> meanwhile = [] {};
  const RowSource* source = nullptr;
};

// Collective.
RankOutcome run_rank(const World& world, Hardware& hardware, RankPlan plan);

}  // namespace dynscan
