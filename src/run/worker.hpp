// A thread that asks for jobs and runs them on a device.
#pragma once

#include "run/options.hpp"
#include "run/pool.hpp"
#include "run/writer.hpp"
#include "store/restart_folder.hpp"

namespace dynscan {

// Reads saved orbits. Many small jobs can come from one large file, so the last one is kept.
class SnapshotReader {
 public:
  explicit SnapshotReader(const RestartFolder& folder) : folder_(folder) {}
  // Null if the file is damaged.
  std::shared_ptr<const Bytes> read(RestartFile file);
  void forget();

 private:
  const RestartFolder& folder_;
  std::mutex mutex_;
  RestartFile file_;
  std::shared_ptr<const Bytes> content_;
};

// What the workers of one rank share.
struct Workshop {
  const Scan& scan;
  const RunOptions& options;
  const RestartFolder& folder;
  Switchboard& switchboard;
  Writer& writer;
  Pool& pool;
  u64 workers_in_all = 1;  // on all ranks

  SnapshotReader snapshots{folder};
  std::atomic<u64> points_computed{0};
  std::atomic<u64> busy_steps{0};
  std::atomic<u64> lane_steps{0};
};

// Returns when the run stops. A failure goes to the switchboard.
void run_worker(Workshop& workshop, Device& device, u64 number);

}  // namespace dynscan
