// Takes up an output's checkpoint for a new run.
#pragma once

#include "run/coordinator.hpp"
#include "store/output.hpp"

namespace dynscan {

// Work whose restart files are lost starts anew, with a warning. The run joins the output's history.
StartingPoint recover(const Path& path, const Output& output, const Provenance& this_run);
// The same for a stage, which has no history of its own. Nothing if its record is lost.
std::optional<StartingPoint> recover_stage(const Path& path, u64 record_offset, const Scan& scan);

}  // namespace dynscan
