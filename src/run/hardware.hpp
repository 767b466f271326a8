// Chooses the back end and each rank's devices.
#pragma once

#include "backend/device.hpp"
#include "cluster/world.hpp"
#include "run/options.hpp"
#include "scan/scan.hpp"

namespace dynscan {

struct Hardware {
  std::string backend;  // cpu or cuda, on all ranks
  std::string arithmetic;
  Devices devices;  // this rank's
  u64 threads = 0;  // this rank's, on the CPU
  u64 workers_in_all = 0;
  std::string summary;          // of all ranks, for people
  bool shares_gpus = false;     // some ranks have the same
  std::optional<int> nccl_gpu;  // set if NCCL may be tried

  u64 workers() const;
};

// Collective.
Hardware choose_hardware(const World& world, const Scan& scan, const DeviceOptions& options);

}  // namespace dynscan
