// A thread that asks for jobs and runs them on a device.
#pragma once

#include "backend/device.hpp"
#include "run/options.hpp"
#include "run/pool.hpp"
#include "run/sink.hpp"
#include "run/switchboard.hpp"

namespace dynscan {

// What the workers of one rank share.
struct Workshop {
  const Scan& scan;
  const RunOptions& options;
  u64 workers_in_all = 1;  // on all ranks
  Switchboard switchboard;

  Pool pool{scan};
  std::atomic<u64> points_computed{0};
  std::atomic<u64> busy_steps{0};
  std::atomic<u64> lane_steps{0};
  std::unique_ptr<Sink> sink;  // last, since what it has queued refers to the rest
};

// Rows that are known already, and that workers only have to put together.
struct RowSource {
  u64 batch_points = 1;
  // It may cut points from the end of the delivery. All workers call it at once.
  std::function<void(Delivery&, Sink&)> fill;
};

// Returns when the run stops. A failure goes to the switchboard. With a `source`, nothing is computed.
void run_worker(Workshop& workshop, Device& device, const RowSource* source, u64 number);

}  // namespace dynscan
