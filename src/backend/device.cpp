#include "backend/device.hpp"

#include "base/clock.hpp"

namespace dynscan {

BusyTime::Interval::Interval(BusyTime& of) : of_(of) {
  const std::lock_guard lock(of_.mutex_);
  if (of_.running_++ == 0) of_.since_ = now();
}

BusyTime::Interval::~Interval() {
  const std::lock_guard lock(of_.mutex_);
  if (--of_.running_ == 0) of_.total_ += now() - of_.since_;
}

}  // namespace dynscan
