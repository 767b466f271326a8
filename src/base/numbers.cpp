#include "base/numbers.hpp"

#include <atomic>
#include <cmath>

#include "base/threads.hpp"

namespace dynscan {

bool Numbers::all_within(double bound) const {
  std::atomic<bool> all = true;
  in_parallel(size(), [&](u64 from, u64 to) {
    if (!std::all_of(data() + from, data() + to, [=](double value) { return std::abs(value) <= bound; }))
      all = false;
  });
  return all;
}

}  // namespace dynscan
