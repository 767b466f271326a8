// Makes the chunked, compressed form of a finished output, with all cores of all ranks.
#pragma once

#include "cluster/world.hpp"

namespace dynscan {

// Collective; the paths are rank 0's, which must hold the claim on `to`. That may be `from` itself, and
// changes in one step or not at all. `threads` is 0 for a rank's share of the cores. Returns false if the
// host stopped it.
bool pack_output(const World& world, const Path& from, const Path& to, int threads);

// "packed.h5: 2 MB, from 9 MB".
std::string describe_packing(const Path& packed, u64 former_bytes);

}  // namespace dynscan
