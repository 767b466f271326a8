// Takes up an output's checkpoint for a new run.
#pragma once

#include "run/coordinator.hpp"
#include "store/output.hpp"

namespace dynscan {

// Work whose restart files are lost starts anew, with a warning. The run joins the output's history.
StartingPoint recover(const Path& path, const Output& output, const Provenance& this_run);

}  // namespace dynscan
