// One run of a scan, from its config to results in memory, or to a finished or resumable output. The library
// and the command both call these, and hear of the run through the thread's host.
#pragma once

#include "cluster/world.hpp"
#include "run/destination.hpp"

namespace dynscan {

// Collective; all ranks return or throw alike. Returns false if the run was stopped. `started` is when the
// run's wall time began.
bool run_into_file(const World& world, const RunRequest& request, double started);

// Nothing if the run was stopped. `begun` is shown the dataset once computing is under way.
std::optional<Dataset> run_into_memory(const Scan& scan, const RunOptions& options,
                                       const std::function<void(const Dataset&)>& begun);

// Collective. Only rank 0 reads the user's files, and gives the others its scan.
void share_scan(const World& world, Scan& scan);

}  // namespace dynscan
