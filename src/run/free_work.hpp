// The units that nobody is working on, and whose turn they are.
//
// Each rank works along a stretch of its own. Its batches then lie side by side in the output, where they can
// be written as one, and it takes part in few shared bundles. A rank that has none left takes the second half
// of the longest one.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "store/record.hpp"

namespace dynscan {

class FreeWork {
 public:
  static constexpr int any_rank = -1;

  struct Stretch {
    Range units;
    RestartEntry orbits;
    int rank = any_rank;
    bool is_reserved = false;  // No other rank may take it.
  };
  // The units that a job from this stretch would have; 0 if it cannot give one just now.
  using JobSize = std::function<u64(const Stretch&)>;

  // With `may_join`, it is joined to a fresh one that follows, so that what was given back is not handed out
  // in crumbs.
  void add(Stretch stretch, bool may_join = false);
  // Where the rank's next job should begin.
  std::optional<Stretch> next_for(int rank, const JobSize& job_size);
  // Lets a stretch that holds this unit begin with it.
  void cut_at(u64 unit);
  // Removes up to `count` units from the stretch that starts at `begin`.
  Range take(u64 begin, u64 count);

  u64 units() const { return units_; }
  const std::map<u64, Stretch>& stretches() const { return stretches_; }

 private:
  Stretch remove(u64 begin);
  Stretch hand_to(int rank, u64 begin);

  std::map<u64, Stretch> stretches_;       // by first unit
  std::map<int, std::set<u64>> of_rank_;   // their first units
  std::set<std::pair<u64, u64>> by_size_;  // the size and first unit of those that are not reserved
  u64 units_ = 0;
};

}  // namespace dynscan
