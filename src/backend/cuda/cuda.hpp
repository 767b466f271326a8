// The CUDA back end. A build without CUDA has the same functions, and finds no GPU.
#pragma once

#include "backend/device.hpp"
#include "codegen/kernel_source.hpp"

namespace dynscan {

struct Gpu {
  int index = 0;
  std::string name;
  std::string uuid;
  std::string target;  // sm_90
  u64 memory = 0;
  int multiprocessors = 0;
};

struct GpuSearch {
  std::vector<Gpu> gpus;
  std::string problem;  // why there are none
};

GpuSearch find_gpus();
std::string cuda_arithmetic();

// Needs no GPU.
Bytes compile_for_cuda(const KernelSource& source, const std::string& target);
std::unique_ptr<Device> make_cuda_device(const Gpu& gpu);

}  // namespace dynscan
