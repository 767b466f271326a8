// Runs a task on several threads. The threads have large stacks, since CPU kernels keep their orbits there,
// and are kept for the next run, since starting them takes longer than a small scan.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/bytes.hpp"

namespace dynscan {

using Cores = std::vector<int>;

// The cores that this thread may run on.
Cores allowed_cores();

class Threads {
 public:
  // Calls `task` with 0 to count - 1, each on a thread of its own. If this throws, no task has begun.
  Threads(std::size_t count, std::function<void(std::size_t)> task, u64 stack_bytes = u64{64} << 20);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  // Waits for the tasks.
  ~Threads();

  bool end_within(double wait_seconds);
  // Waits for the tasks, and throws again what the first of them threw.
  void finish();

 private:
  class Thread;
  std::function<void(std::size_t)> task_;
  std::vector<std::shared_ptr<Thread>> threads_;
};

// Calls `visit` with ranges that cover 0 to size - 1: on several threads if there are many items, which
// should take a few nanoseconds each.
void in_parallel(u64 size, const std::function<void(u64 begin, u64 end)>& visit);

}  // namespace dynscan
