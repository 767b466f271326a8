// The run of a scan of which only some points are computed, because it is refined or reuses an earlier
// output.
//
// Those points lie all over the output, where they would be slow to write. So they are computed in stages,
// and the output is then assembled from start to end. A large scan goes through that part by part.
#pragma once

#include "reuse/reuse.hpp"
#include "run/rank.hpp"

namespace dynscan {

// Whether refining can leave out any point.
bool has_levels(const Scan& scan);

// Collective, like run_rank(). `output` is empty for a run into memory. Only rank 0 has `reuse`, if any.
RankOutcome run_in_stages(const World& world, Hardware& hardware, const RankPlan& plan, const Path& output,
                          const Reuse* reuse);

}  // namespace dynscan
