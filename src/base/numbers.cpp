#include "base/numbers.hpp"

#include <atomic>
#include <cfloat>
#include <cmath>

#include "base/threads.hpp"

namespace dynscan {

bool Numbers::all_within(double bound) const {
  if (bound >= FLT_MAX && fit_floats_) return true;
  const auto hold = [&](double limit) {
    std::atomic<bool> all = true;
    in_parallel(size(), [&](u64 from, u64 to) {
      if (!std::all_of(data() + from, data() + to, [=](double value) { return std::abs(value) <= limit; }))
        all = false;
    });
    return all.load();
  };
  return (bound >= FLT_MAX && (fit_floats_ = hold(FLT_MAX))) || hold(bound);
}

}  // namespace dynscan
