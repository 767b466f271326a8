// Guards a stretch of code that can block, and cannot be interrupted.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/clock.hpp"

namespace dynscan {

// While it lives, it calls `bite` once `counts` has held for `patience` seconds. It counts ticks, so time
// in which the whole process was suspended is left out.
class Watchdog {
 public:
  Watchdog(double patience, std::function<void()> bite, std::function<bool()> counts = {})
      : thread_([this, patience, bite = std::move(bite), counts = std::move(counts)] {
          constexpr double tick = 0.1;
          std::unique_lock lock(mutex_);
          for (double waited = 0; waited < patience; waited += !counts || counts() ? tick : 0) {
            if (wake_.wait_for(lock, seconds(tick), [this] { return dismissed_; })) return;
          }
          bite();
        }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  ~Watchdog() {
    {
      const std::lock_guard lock(mutex_);
      dismissed_ = true;
    }
    wake_.notify_all();
    thread_.join();
  }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace dynscan
