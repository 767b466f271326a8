// Decides which sites of a refined scan are computed, and infers the others.
//
// A cell is *mixed* if its corners differ. Mixed cells and their neighbours are halved, level by level. A
// mixed cell within one that was not mixed is a *surprise*: an island, a thin spike or speckle, which is
// likely to go on nearby. So more cells around it are halved, and on the last level its neighbours are
// looked at in further rounds. That finds more than the neighbours of a smooth border would, and the last
// halving leaves those out.
#pragma once

#include "refine/levels.hpp"
#include "stages/assembly.hpp"
#include "stages/supply.hpp"

namespace dynscan {

// Refines the grid that begins with site `first`. All that it does follows from the results, so a run that is
// resumed asks for the same stages again.
Recipe refine_grid(const Scan& scan, u64 first, Supply& supply, Audit& audit);

}  // namespace dynscan
