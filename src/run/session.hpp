// One run of a scan, from its config to a finished or resumable output.
#pragma once

#include "cluster/world.hpp"
#include "run/destination.hpp"

namespace dynscan {

// Collective; all ranks return or throw alike. `started` is when the process began.
ExitCode run_scan(const World& world, const RunRequest& request, double started);

}  // namespace dynscan
