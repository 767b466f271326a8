// Decides which sites of a refined scan are computed, and infers the others.
//
// A cell is *mixed* if its corners differ. Mixed cells are halved, level by level, and so are cells that may
// hide something: their neighbours, narrow gaps between them, and those around a *surprise*. That is a mixed
// cell within one that was not mixed: an island, a thin spike or speckle, which is likely to go on nearby.
// The neighbours of a smooth border seldom hide anything, so the last halvings leave them out. On the last
// level, surprises are followed up in further rounds.
#pragma once

#include "refine/levels.hpp"
#include "stages/assembly.hpp"
#include "stages/supply.hpp"

namespace dynscan {

// Refines the grid that begins with site `first`. All that it does follows from the results, so a run that is
// resumed asks for the same stages again.
Recipe refine_grid(const Scan& scan, u64 first, Supply& supply, Audit& audit);

}  // namespace dynscan
