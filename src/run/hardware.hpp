// Chooses the back end and each rank's devices, and gives them their kernel.
#pragma once

#include "backend/device.hpp"
#include "cluster/reducer.hpp"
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
  std::optional<int> nccl_gpu;  // set if each rank has a GPU to itself

  u64 workers() const;
};

// Collective.
Hardware choose_hardware(const World& world, const Scan& scan, const DeviceOptions& options);
// Unless `quiet`, it says what it is doing if that takes long.
Bytes compile_kernel(const Scan& scan, const std::string& backend, const std::string& target, bool quiet);

// Collective. Rank 0 compiles once for each kind of device; returns the time that this took.
double load_kernels(const World& world, const Scan& scan, Hardware& hardware, bool quiet = false);
// Collective.
std::unique_ptr<Reducer> make_reducer(const World& world, const Hardware& hardware);

}  // namespace dynscan
