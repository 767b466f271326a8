// What a run tells the user when it ends.
#pragma once

#include "run/rank.hpp"

namespace dynscan {

struct RunSummary {
  std::string backend;
  std::string device;
  std::string reduced_with;
  Ending ending;
  std::vector<RankFigures> ranks;
};

// "990 ok, 10 diverged"; empty if the scan has no status.
std::string describe_tally(const Tally& tally);
// The names under which JSON output counts the statuses.
const Names& status_keys();

void print_summary(const Scan& scan, const Path& output, const RunSummary& summary);
void write_report(const Path& path, const Scan& scan, const RunSummary& summary);

}  // namespace dynscan
