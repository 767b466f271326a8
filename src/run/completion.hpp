// Brings a scan from where it stands to its end, in whichever way it needs. Both kinds of run call this.
#pragma once

#include "basins/late_results.hpp"
#include "run/rank.hpp"
#include "stages/staged_run.hpp"

namespace dynscan {

// Rank 0's. What `options.reuse` names, or for an output that is resumed, what its record does. Null, with a
// warning, if that is of no use. Throws an InputError if a new scan is to reuse what is no output.
std::unique_ptr<Reuse> open_reuse(const Scan& scan, const RunOptions& options, const Record* resumed,
                                  const Provenance& run);

struct Means {
  bool is_staged = false;
  Path output;                   // empty for a run into memory
  const Reuse* reuse = nullptr;  // on rank 0
  RowStore rows;
};

// Collective.
RankOutcome complete_scan(const World& world, Hardware& hardware, RankPlan plan, const Means& means);

RowStore rows_in_file(const Scan& scan, const Path& path, const Words& offsets);
RowStore rows_in_memory(const Scan& scan, const std::vector<char*>& rows);

}  // namespace dynscan
