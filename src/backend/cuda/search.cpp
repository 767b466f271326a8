#include <fmt/core.h>

#include "backend/cuda/cuda.hpp"
#include "backend/cuda/runtime.hpp"
#include "base/shelf.hpp"

namespace dynscan {
namespace {

GpuSearch search_gpus() {
  static std::atomic<bool> used_before = false;  // by the parent of a fork, as each process searches once
  if (used_before)
    return {{}, "this process is a fork of one that has used the GPUs, which CUDA does not allow"};
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return {{}, driver == 0 ? "no NVIDIA driver was found" : cudaGetErrorString(error)};
  }
  GpuSearch search;
  for (int i = 0; i < count; ++i) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, i), "examining a GPU");
    std::string uuid;
    for (const char byte : properties.uuid.bytes)
      uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    search.gpus.push_back({i, properties.name, uuid,
                           fmt::format("sm_{}{}", properties.major, properties.minor),
                           properties.totalGlobalMem, properties.multiProcessorCount});
  }
  used_before = true;
  return search;
}

// Examining a GPU takes longer than a small scan.
struct KnownGpus {
  std::mutex mutex;
  std::optional<GpuSearch> search;
};

}  // namespace

GpuSearch find_gpus() {
  auto& known = per_process<KnownGpus>();
  const std::lock_guard lock(known.mutex);
  if (!known.search) known.search = search_gpus();
  return *known.search;
}

}  // namespace dynscan
