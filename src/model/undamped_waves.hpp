// Finds the ways of writing a PDE that central differences answer wrongly, however fine the grid.
#pragma once

#include "model/differences.hpp"
#include "model/system.hpp"

namespace dynscan {

// Warnings that name the cure. The equations must still be as they were read.
Names undamped_wave_warnings(System& system, const Differences& differences);

}  // namespace dynscan
