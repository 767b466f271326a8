// Runs stages, and their assembly, on all ranks. Rank 0 decides what comes next, and the others follow.
#pragma once

#include "run/rank.hpp"
#include "stages/stage.hpp"

namespace dynscan {

// Rank 0's code throws it when the run has been stopped, or has failed. The outcome tells which.
struct StagesStopped {};

class StageRunner {
 public:
  // `plan` is that of a plain run of the scan. `output` is empty for a run into memory.
  StageRunner(const World& world, Hardware& hardware, const RankPlan& plan, const Path& output);

  // Collective. Only rank 0 calls `lead`.
  RankOutcome run(const std::function<void()>& lead);

  // The rest is for `lead`.
  StageFolder& folder() { return folder_; }
  Device& device() { return *hardware_.devices[0]; }
  // With only these analyses, or with all if there are none. Takes up a stage that is there already.
  // Adds to `tally`.
  Stage compute(const std::string& name, std::span<const u64> sites, u64 site_points, const Names& analyses,
                Tally& tally);
  // By the recipe that has been published. `record` becomes the scan's, even if the run stops.
  void assemble(StartingPoint start, Record& record);
  void stop_if_asked();

 private:
  Ending order(const std::string& what, std::optional<StartingPoint> start);
  Ending follow(const std::string& what, std::optional<StartingPoint> start);
  RankOutcome run_stage(const Stage& stage, std::optional<StartingPoint> start);
  RankOutcome run_assembly(std::optional<StartingPoint> start);
  const Scan& scan_with(const Names& analyses);
  Scan scan_of(std::span<const u64> sites, u64 site_points, const Names& analyses);
  std::size_t place_of(const Scan& own, std::size_t result) const;
  void load_kernel(const Names& analyses);
  std::optional<StartingPoint> take_up(const Stage& stage, const Scan& own) const;

  const World& world_;
  Hardware& hardware_;
  const RankPlan& plan_;
  StageFolder folder_;
  std::map<Names, Scan> partial_scans_;
  Names loaded_;
  bool is_with_all_ranks_ = false;
  RankOutcome outcome_;
};

// The same scan with only some of its analyses.
Scan with_analyses(const Scan& scan, const Names& analyses);

}  // namespace dynscan
