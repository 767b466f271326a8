// Large blocks of host memory. The system takes longer to hand out fresh pages than a GPU takes to fill them,
// so blocks that are no longer needed are kept for the next run.
#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace dynscan {

// Aligned to a cache line. It holds zeros, or what an earlier run left in it. Throws std::bad_alloc.
std::shared_ptr<void> take_block(u64 bytes);

// One core copies more slowly than a GPU sends, above all into pages that were never touched.
void copy_in_parallel(char* to, const char* from, u64 bytes);

}  // namespace dynscan
