// A fast way, between GPUs, of moving all ranks' accumulators for one bundle into rank 0's.
#pragma once

#include <span>

#include "scan/results.hpp"

namespace dynscan {

class GpuReducer {
 public:
  virtual ~GpuReducer() = default;

  // Collective, and for merges that go word by word. Words that have been moved become 0. If it throws, it
  // does so on all ranks, and the words that are left must be merged in another way.
  virtual void reduce(Accumulator::Merge merge, std::span<u64> words) = 0;
};

}  // namespace dynscan
