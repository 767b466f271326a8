// The steps of choose_hardware(). All but the last are collective.
#pragma once

#include "backend/cuda/cuda.hpp"
#include "run/hardware.hpp"

namespace dynscan {

// Those that this rank may use; none unless every rank has one, and NVRTC.
std::vector<Gpu> usable_gpus(const World& world, const DeviceOptions& options);
// Takes this rank's share of the node's GPUs.
void choose_gpus(const World& world, const Scan& scan, const std::vector<Gpu>& visible, Hardware& hardware);
// Takes this rank's share of the node's cores.
void choose_cpu(const World& world, const Scan& scan, const DeviceOptions& options, Hardware& hardware);

// Throws an InputError unless each worker's smallest batch fits.
void require_memory(const Scan& scan, u64 workers, u64 memory, const std::string& device);

}  // namespace dynscan
