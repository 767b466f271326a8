// Merges the ranks' accumulators for one bundle into rank 0's.
#pragma once

#include <span>

#include "scan/results.hpp"

namespace dynscan {

class World;

// That of a rank which is alone, and whose words are therefore the whole already.
class Reducer {
 public:
  virtual ~Reducer() = default;

  virtual std::string name() const { return "memory"; }
  // Collective. Other ranks' words are left undefined.
  virtual void reduce(Accumulator::Merge /*merge*/, std::span<u64> /*words*/) {}
};

// Collective. For a sparse accumulator whose merge is not word by word.
void gather_and_merge(const World& world, const Accumulator& accumulator, std::span<u64> words);

}  // namespace dynscan
