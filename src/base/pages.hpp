// Large blocks of host memory. The system takes longer to hand out fresh pages than a GPU takes to fill them,
// so blocks that are no longer needed are kept for the next run.
#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace dynscan {

struct Block {
  std::shared_ptr<void> data;  // aligned to a cache line
  u64 bytes = 0;               // at least what was asked for
  // Where a GPU may keep what pins the block. It is destroyed just before the pages are given up. Null for a
  // block that is too small or too large to be kept.
  std::shared_ptr<void>* pin = nullptr;
};

// It holds zeros, or what an earlier run left in it. Throws std::bad_alloc.
Block take_block(u64 bytes);

}  // namespace dynscan
