// Rank 0's way to the rows of some sites: from an earlier output where that has them, and else by computing.
#pragma once

#include "reuse/reuse.hpp"
#include "stages/stage_runner.hpp"

namespace dynscan {

// It serves one part of the scan. Stages are named by the order in which they are asked for.
class Supply {
 public:
  // `reuse` may be null. `advance` is told how far the part has come, from 0 to 1.
  Supply(const Scan& scan, StageRunner& runner, const Reuse* reuse, u64 first_point,
         std::function<void(double)> advance);

  // Stages that hold all these sites between them, which must be in order.
  std::vector<Stage> obtain(const Words& sites);
  // `rows` has those of each result for bundles.
  void add_bundle(u64 bundle, const std::vector<Bytes>& rows);
  // How far the part will have come after the next call of obtain().
  void expect(double share) { expected_ = share; }
  // Of the stage or the assembly that is running.
  void tell_progress(u64 done, u64 total) const;

  Device& device() { return runner_.device(); }
  const Names& names() const { return names_; }
  u64 reused_points() const { return reused_points_; }

  Tally tally;

 private:
  std::string next_name();
  std::optional<Stage> take(const std::string& name, const Words& sites);
  void count_statuses(const Stage& taken, const std::optional<Stage>& added);

  const Scan& scan_;
  StageRunner& runner_;
  const Reuse* reuse_;
  const u64 first_point_;
  const u64 site_points_;
  const std::function<void(double)> advance_;
  double reached_ = 0;
  double expected_ = 0;
  int calls_ = 0;
  Names names_;
  u64 reused_points_ = 0;
};

// The points of a site, in a scan that is refined or that reuses.
u64 site_points_of(const Scan& scan);

}  // namespace dynscan
